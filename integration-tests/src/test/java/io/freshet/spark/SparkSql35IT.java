package io.freshet.spark;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Order(3)
class SparkSql35IT extends SparkSqlTests {
    @Override
    SparkInstallation installation() {
        return Services.spark35();
    }

    @Test
    @Override
    @Tag(Services.LONG)
    void theLogisticsCaseRunsAsWrittenAndOtherEnginesReadItsTable() throws IOException, SQLException {
        super.theLogisticsCaseRunsAsWrittenAndOtherEnginesReadItsTable();
    }
}
