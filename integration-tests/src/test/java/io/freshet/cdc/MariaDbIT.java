package io.freshet.cdc;

import io.freshet.testing.MysqlService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class MariaDbIT extends MysqlTests {
    @Override
    MysqlService startServer() {
        return MysqlService.startMariaDb();
    }

    @Test
    @Override
    @EnabledIfSystemProperty(named = "kills", matches = ".+")
    void viewsEndEqualToTheDatabasesOwnAnswers() throws Exception {
        super.viewsEndEqualToTheDatabasesOwnAnswers();
    }
}
