package io.freshet.cdc;

import io.freshet.testing.MysqlService;
import org.junit.jupiter.api.Test;

class MariaDbIT extends MysqlTests {
    @Override
    MysqlService startServer() {
        return MysqlService.startMariaDb();
    }

    @Test
    void aReplicaThatDoesNotLogWhatItAppliesIsRefused() throws Exception {
        upstream.run(
                "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = " + server.port(), "START SLAVE SQL_THREAD");
        try {
            refused("CREATE SOURCE x WITH (" + upstream.options() + ")", "set log_slave_updates = ON");
        } finally {
            upstream.run("STOP SLAVE", "RESET SLAVE ALL");
        }
    }

    @Test
    void aKeyWithAHiddenColumnIsRefused() throws Exception {
        upstream.run("CREATE TABLE t (id INT PRIMARY KEY, url TEXT, UNIQUE (url))");
        follow();
        refused("CREATE TABLE t (*) FROM my TABLE 't'", "USING HASH");
    }
}
