package io.freshet.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.testing.MysqlService;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Programs;
import io.freshet.testing.SparkInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each example runs on its generator's data, and is compared with DuckDB or with its database. */
class ExamplesIT {
    private static final Path EXAMPLES = SparkInstallation.PROJECT.resolve("examples");

    @TempDir
    Path folder;

    @Test
    void logistics() throws Exception {
        generate("logistics");
        try (Connection duck = duck("vans", "parcels", "scans", "charges")) {
            compare(
                    script("logistics"),
                    "depots",
                    duck,
                    """
                    SELECT depot, sum((SELECT count(*) FROM open WHERE van = v.van)),
                      sum((SELECT sum(kilos::DECIMAL(5, 1)) FROM open WHERE van = v.van)),
                      sum((SELECT sum(kwh) FROM charges WHERE van = v.van))
                    FROM vans v GROUP BY depot""".replace(
                                    "open",
                                    "(FROM parcels WHERE parcel NOT IN (SELECT parcel FROM scans WHERE result = 'delivered'))"));
        }
    }

    @Test
    void payments() throws Exception {
        generate("payments");
        try (Connection duck = duck("payments")) {
            compare(script("payments"), "(SELECT card, refusals FROM doubtful_cards) d", duck, """
                    SELECT card, count(*) FROM payments WHERE declined
                    GROUP BY card, epoch_ms(paid_at::TIMESTAMP) // 300000 HAVING count(*) >= 3""");
        }
    }

    @Test
    void sensors() throws Exception {
        String changes = generate("sensors");
        try (Freshet writer = Freshet.open(
                        Settings.of(folder.resolve("writer"), Map.of("warehouse.path", folder + "/lake")));
                Connection duck = duck()) {
            run(writer.newSession(), changes);
            apply(duck, changes);
            compare(
                    script("sensors"),
                    "rooms",
                    duck,
                    "SELECT room, count(*), min(celsius), max(celsius) FROM readings GROUP BY 1");
        }
    }

    @Test
    void lakehouse() throws Exception {
        PostgresService server = PostgresService.shared();
        String database = server.createDatabase();
        try (Connection postgres = server.connect(database)) {
            apply(postgres, generate("lakehouse"));
            String script = script("lakehouse")
                    .replace("'localhost', port = '5432'", "'%s', port = '%d'".formatted(server.host(), server.port()))
                    .replace(
                            "'change-me', database.name = 'library'",
                            "'%s', database.name = '%s'".formatted(PostgresService.PASSWORD, database));
            compare(
                    script,
                    "on_loan",
                    postgres,
                    "SELECT town, count(*), max(days) FROM loans, branches b WHERE b.id = branch GROUP BY 1");
        }
    }

    @Test
    void warehouse() throws Exception {
        MysqlService server = MysqlService.shared();
        String database = server.createDatabase();
        try (Connection mysql = server.connect(database)) {
            apply(mysql, generate("warehouse"));
            String script = script("warehouse")
                    .replace("'localhost', port = '3306'", "'%s', port = '%d'".formatted(server.host(), server.port()))
                    .replace(
                            "'root', password = 'change-me', database.name = 'ferries'",
                            "'%s', password = '%s', database.name = '%s'"
                                    .formatted(MysqlService.USER, MysqlService.PASSWORD, database));
            compare(
                    script,
                    "daily_fares",
                    mysql,
                    "SELECT sold, route, count(*), sum(fare) FROM tickets WHERE NOT refunded GROUP BY 1, 2");
        }
    }

    /** Runs the generator in the test's folder, and gives what it prints. */
    private String generate(String example) throws IOException {
        return Programs.run(
                List.of(
                        "sh",
                        "-c",
                        "cd \"$0\" && \"$1\" $2 --rounds 10 --pause 0",
                        folder.toString(),
                        EXAMPLES + "/generate.py",
                        example),
                Map.of(),
                Duration.ofMinutes(1));
    }

    private String script(String example) throws IOException {
        return Files.readString(EXAMPLES.resolve(example + ".sql")).replace("path = '", "path = '" + folder + "/");
    }

    private Connection duck(String... streams) throws SQLException {
        Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        for (String stream : streams) {
            apply(duck, "CREATE TABLE %s AS FROM read_json('%s/data/%1$s.jsonl')".formatted(stream, folder));
        }
        return duck;
    }

    private static void apply(Connection database, String lines) throws SQLException {
        try (Statement statement = database.createStatement()) {
            for (String line : lines.lines().toList()) {
                statement.execute(line);
            }
        }
    }

    private static void run(Session session, String script) {
        ScriptSplitter.split(script).forEach(statement -> session.execute(statement, progress -> {}));
    }

    private void compare(String script, String view, Connection oracle, String query) throws SQLException {
        List<List<String>> expected = new ArrayList<>();
        try (Statement statement = oracle.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                    row.add(rows.getString(column));
                }
                expected.add(row);
            }
        }
        try (Freshet freshet = Freshet.open(Settings.load(folder.resolve("home")))) {
            Session session = freshet.newSession();
            run(session, script + "FLUSH");
            assertThat(session.execute("SELECT * FROM " + view).text(session.timeZone()))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }
}
