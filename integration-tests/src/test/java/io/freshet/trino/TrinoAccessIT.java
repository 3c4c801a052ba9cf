package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.TrinoService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules are in {@code trino-rules.json}: they go by the start of a table's name, and only the analyst may call procedures. */
@Order(2)
class TrinoAccessIT extends InSchema {
    private static final String ROWS = " AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) v(id, name)";

    private Sql analyst;

    @BeforeEach
    void connect() {
        analyst = Sql.as("analyst", "freshet", sql.schema());
        sql.run("CREATE TABLE secret" + ROWS);
    }

    @AfterEach
    void disconnect() throws SQLException {
        analyst.close();
    }

    @Test
    void aViewIsCheckedFilteredAndMaskedAndHasNoBackDoor() {
        for (String view : List.of("secret_view", "filtered_view", "masked_view")) {
            sql.run("CREATE MATERIALIZED VIEW " + view + " AS SELECT * FROM secret");
        }
        analyst.refusal("SELECT * FROM secret_view").hasMessageContaining("Access Denied");
        assertThat(analyst.rows("SELECT * FROM filtered_view")).containsExactly("1 a");
        assertThat(analyst.rows("SELECT DISTINCT name FROM masked_view")).containsExactly("***");
        analyst.refusal("CREATE MATERIALIZED VIEW own AS SELECT * FROM secret").hasMessageContaining("Access Denied");
        analyst.refusal("DROP MATERIALIZED VIEW masked_view").hasMessageContaining("Access Denied");
        for (String storage : List.of(
                "\"masked_view$storage\"",
                "\"masked_view$files\"",
                "\"masked_view$partitions\"",
                "TABLE(system.table_changes('" + sql.schema() + "', 'masked_view', 1, 2))",
                "freshet_system.control_default",
                "freshet_system.\"control_default$properties\"")) {
            sql.refusal("SELECT * FROM " + storage).hasMessageContaining("freshet.allow-storage-access");
        }
        sql.refusal(sql.script("SELECT * FROM freshet_system.control_default")).hasMessageContaining("freshet_system");
    }

    @Test
    void aScriptIsCheckedObjectByObject() {
        sql.run(
                "CREATE TABLE filtered" + ROWS,
                "CREATE TABLE masked" + ROWS,
                "CREATE TABLE readable" + ROWS,
                sql.script("CREATE TABLE theirs (id INT)"));
        analyst.run(
                analyst.script(
                        "CREATE TABLE own (id INT); INSERT INTO own SELECT id FROM readable; CREATE MATERIALIZED VIEW own_view AS SELECT id FROM masked"));
        for (String statement : List.of(
                "SELECT * FROM secret",
                "INSERT INTO own SELECT id FROM secret",
                "INSERT INTO own SELECT id FROM filtered",
                "CREATE MATERIALIZED VIEW own_copy AS SELECT name FROM masked",
                "CREATE MATERIALIZED VIEW not_own AS SELECT id FROM own",
                "CREATE TABLE not_own (id INT)",
                "INSERT INTO theirs VALUES (1)",
                "UPDATE theirs SET id = 2",
                "DELETE FROM theirs",
                "ALTER TABLE theirs ADD COLUMN extra INT",
                "CREATE SOURCE own_source (id INT) WITH (connector = 'kafka', properties.sasl.password = SECRET secret_key) FORMAT PLAIN ENCODE JSON",
                "DROP TABLE theirs")) {
            analyst.refusal(analyst.script(statement)).hasMessageContaining("Access Denied");
        }
        analyst.refusal(analyst.script("DROP SCHEMA " + sql.schema())).hasMessageContaining("Cannot drop schema");
        assertThat(analyst.value("SELECT count(*) FROM own")).isEqualTo("2");
    }

    @Test
    void aSourceIsNoWayToAnotherTableOrASecret() {
        String source =
                "CREATE TABLE own (id integer) WITH (connector = '%s', source_options = MAP(ARRAY[%s], ARRAY[%s]))";
        String schema = "'" + sql.schema() + "'";
        for (String statement : List.of(
                source.formatted("iceberg", "'database.name', 'table.name'", schema + ", 'secret'"),
                source.formatted("iceberg", "'connection'", "'secret_lake'"),
                source.formatted(
                        "kafka", "'properties.sasl.password'", "chr(0) || " + schema + " || chr(0) || 'secret_key'"))) {
            analyst.refusal(statement).hasMessageContainingAll("Access Denied", "system.execute");
        }
    }

    @Test
    void proceduresSourcesAndSystemTablesAreChecked() throws IOException, SQLException {
        Path file = Files.createDirectories(TrinoService.shared().home().resolve("files"))
                .resolve(sql.schema() + ".json");
        Files.writeString(file, "{\"id\": \"private\"}\n");
        sql.run(
                "CREATE TABLE secret_source (id integer) WITH (connector = 'file', path = '" + file + "')",
                "CREATE MATERIALIZED VIEW summary AS SELECT count(id) AS n FROM secret_source",
                sql.script("DROP TABLE IF EXISTS " + sql.schema() + "; FLUSH"));
        analyst.refusal("SELECT * FROM secret_source").hasMessageContaining("Access Denied");
        String errors = "SELECT count(*) FROM system.errors WHERE relation_name = 'secret_source'";
        String notices = "SELECT count(*) FROM system.notices WHERE notice LIKE '%" + sql.schema() + "%'";
        assertThat(List.of(sql.value(errors), analyst.value(errors), sql.value(notices), analyst.value(notices)))
                .containsExactly("1", "0", "1", "0");
        assertThat(analyst.rows("SELECT name FROM system.relations WHERE schema_name = '" + sql.schema() + "'"))
                .containsExactly("summary");
        try (Sql guest = Sql.as("guest", "freshet", sql.schema())) {
            for (String statement :
                    List.of("CALL system.flush()", guest.script("FLUSH"), "SELECT * FROM system.relations")) {
                guest.refusal(statement).hasMessageContaining("Access Denied");
            }
        }
    }

    @Test
    void sqlCannotNameALocalPathOutsideTheAllowedFolders(@TempDir Path outside) throws IOException {
        Path allowed = Files.createDirectories(TrinoService.shared().home().resolve("files"));
        Path link = Files.createSymbolicLink(allowed.resolve(sql.schema()), outside);
        for (String path :
                List.of(outside.toString(), "file://" + outside, allowed + "/../trino", link + "/*.json", "relative")) {
            sql.refusal("CREATE TABLE f (id integer) WITH (connector = 'file', path = '" + path + "')")
                    .hasMessageContaining("freshet.allowed-local-paths");
        }
        for (String statement : List.of(
                "CREATE TABLE f (id integer) WITH (location = 'file://%s')",
                "CREATE TABLE f WITH (data_location = 'local://%s') AS SELECT 1 AS id",
                "ALTER TABLE secret SET PROPERTIES data_location = 'file://%s'",
                "CALL system.register_table('public', 'f', 'local://%s')",
                "ALTER TABLE secret EXECUTE add_files(location => 'local://%s', format => 'PARQUET')",
                "CREATE SCHEMA elsewhere WITH (location = 'file://%s')",
                sql.script("CREATE SOURCE f (id INT) WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON"),
                sql.script("CREATE CONNECTION c WITH (type = 'iceberg', warehouse.path = '%s')"),
                sql.script(
                        "CREATE SINK s FROM secret WITH (connector = 'iceberg', type = 'append-only', warehouse.path = '%s', database.name = 'd', table.name = 't')"))) {
            sql.refusal(statement.formatted(outside)).hasMessageContaining("freshet.allowed-local-paths");
        }
        sql.refusal("CALL system.register_table('public', 'f', 's3://lake/any')")
                .hasMessageContaining("freshet.allow-storage-access");
        assertThat(outside).isEmptyDirectory();
    }
}
