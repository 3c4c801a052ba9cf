package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Services;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(2)
class TrinoChangesIT extends InSchema {
    private String changes(String subscription, String after) {
        return "TABLE(system.changes('%s', %s, '%s'))".formatted(subscription, after, sql.schema());
    }

    @Test
    void theTableFunctionGivesASubscriptionsChangesAfterAnEpoch() {
        sql.run(sql.script("""
                CREATE TABLE stock (item INT PRIMARY KEY, amount DECIMAL(6, 1));
                CREATE SUBSCRIPTION moves FROM stock WITH (retention = '1h');
                INSERT INTO stock VALUES (1, 1.5), (2, 2.5)"""));
        String all = changes("moves", "NULL");
        assertThat(sql.rows("SELECT op, item, amount FROM " + all))
                .containsExactlyInAnyOrder("Insert 1 1.5", "Insert 2 2.5");
        String epoch = sql.value("SELECT max(rw_epoch) FROM " + all);

        sql.run("INSERT INTO stock VALUES (1, 9)", "DELETE FROM stock WHERE item = 2");

        assertThat(sql.rows("SELECT op, item, amount FROM " + changes("moves", epoch)))
                .containsExactlyInAnyOrder("UpdateDelete 1 1.5", "UpdateInsert 1 9.0", "Delete 2 2.5");
        assertThat(sql.value("SELECT count(*) FROM " + all)).isEqualTo("5");
        assertThat(sql.rows("SELECT item FROM " + all + " WHERE op = 'Delete' LIMIT 1"))
                .containsExactly("2");
        sql.refusal("SELECT * FROM " + changes("nowhere", "NULL")).hasMessageContaining("nowhere");
    }

    @Test
    void changesNeedTheRightToReadTheirRelation() throws SQLException {
        sql.run(sql.script("""
                CREATE TABLE secret (id INT); CREATE SUBSCRIPTION own_secret FROM secret WITH (retention = '1h');
                CREATE TABLE filtered (id INT); CREATE SUBSCRIPTION own_filtered FROM filtered WITH (retention = '1h')"""));
        try (Sql analyst = Sql.as("analyst", "freshet", sql.schema())) {
            analyst.refusal("SELECT * FROM " + changes("own_secret", "NULL"))
                    .hasMessageContaining("Access Denied")
                    .hasMessageContaining(".secret");
            analyst.refusal("SELECT * FROM " + changes("own_filtered", "NULL")).hasMessageContaining("row filter");
        }
    }

    @Test
    void aReaderNeedNotOwnTheSubscription() throws SQLException {
        sql.run(sql.script("""
                CREATE TABLE stock (id INT); CREATE SUBSCRIPTION moves FROM stock WITH (retention = '1h');
                CREATE SUBSCRIPTION secret_moves FROM stock WITH (retention = '1h'); INSERT INTO stock VALUES (1)"""));
        try (Sql analyst = Sql.as("analyst", "freshet", sql.schema())) {
            assertThat(analyst.rows("SELECT op, id FROM " + changes("moves", "NULL")))
                    .containsExactly("Insert 1");
            analyst.refusal("SELECT * FROM " + changes("secret_moves", "NULL")).hasMessageContaining("Access Denied");
        }
    }

    @Test
    void aColumnWithTheNameOfAMarkIsRefused() {
        sql.run(sql.script("CREATE TABLE log (op VARCHAR); CREATE SUBSCRIPTION ops FROM log WITH (retention = '1h')"));
        sql.refusal("SELECT * FROM " + changes("ops", "NULL")).hasMessageContaining("two columns named \"op\"");
    }

    @Test
    void aTableThatAConnectorFillsTakesNoWritesAndCanBeFilteredByANewColumn() {
        String topic = Services.kafka().createTopic(1);
        Services.kafka().send(topic, List.of("{\"id\": 1}"));
        sql.run(sql.script("""
                CREATE TABLE fed (id INT) WITH (connector = 'kafka', topic = '%s', properties.bootstrap.server = '%s',
                  scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON;
                ALTER TABLE fed ADD COLUMN note VARCHAR""".formatted(topic, Services.kafka().address())));
        assertThat(sql.rows("SELECT id FROM fed WHERE note IS NULL")).containsExactly("1");
        assertThat(sql.rows("SELECT id FROM fed WHERE note = 'new'")).isEmpty();
        for (String write : List.of("INSERT INTO fed (id) VALUES 2", "DELETE FROM fed", "TRUNCATE TABLE fed")) {
            sql.refusal(write).hasMessageContaining("Freshet maintains it");
        }
    }

    @Test
    void aColumnThatAScriptAddsIsTrinosToo() {
        sql.run(
                "CREATE TABLE prices (sku varchar, price integer) WITH (primary_key = ARRAY['sku'])",
                "INSERT INTO prices VALUES ('a', 1)",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(price) AS price FROM prices",
                sql.script("ALTER TABLE prices ADD COLUMN note VARCHAR"),
                "INSERT INTO prices VALUES ('b', 2, 'new')");

        assertThat(sql.rows("SELECT sku, coalesce(note, '-') FROM prices")).containsExactlyInAnyOrder("a -", "b new");
        assertThat(sql.value("SELECT price FROM total")).isEqualTo("3");
    }
}
