package io.freshet.trino;

import io.freshet.testing.Services;
import io.freshet.testing.TrinoService;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Gives each test a schema of its own, and drops it afterwards, which proves that everything in it can be dropped. */
@ResourceLock(TrinoService.LOCK)
abstract class InSchema {
    Sql sql;

    @BeforeEach
    void createSchema() {
        sql = Sql.inNewSchema();
    }

    @AfterEach
    void dropSchema() throws SQLException {
        sql.run("DROP SCHEMA " + sql.schema() + " CASCADE");
        sql.close();
    }

    /** A WITH clause for a source on a topic of the shared broker. */
    static String kafka(String topic) {
        return " WITH (connector = 'kafka', topic = '%s', bootstrap_servers = '%s', startup_mode = 'earliest')"
                .formatted(topic, Services.kafka().address());
    }
}
