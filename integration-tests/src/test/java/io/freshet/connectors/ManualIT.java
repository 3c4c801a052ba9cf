package io.freshet.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.testing.ManualPage;
import io.freshet.testing.MysqlService;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the manual's SQL as it is printed, but for its addresses. The pages for Trino and Spark run in those hosts' tests. */
class ManualIT {
    private static final String KAFKA =
            " WITH (connector = 'kafka', topic = 't', properties.bootstrap.server = 'kafka:9092') FORMAT PLAIN ENCODE JSON;\n";
    private static final String TAKINGS = """
            CREATE TABLE payments (country VARCHAR, amount DECIMAL(10, 2)) APPEND ONLY;
            INSERT INTO payments VALUES ('CH', 20000), ('PT', 5);
            CREATE MATERIALIZED VIEW takings AS SELECT country, count(*) AS payments, sum(amount) AS total FROM payments GROUP BY 1;
            """;

    /** What each page's examples take for granted. */
    private static final Map<String, String> GIVEN = Map.of(
            "docs/alter.md",
            """
            CREATE SOURCE shop WITH (connector = 'postgres-cdc', hostname = 'db', username = 'freshet', password = '…', database.name = 'shop');
            CREATE SOURCE clicks (url VARCHAR)""" + KAFKA + "CREATE SINK archive FROM clicks WITH (connector = 'blackhole');",
            "docs/delivery.md",
            TAKINGS,
            "docs/iceberg-source.md",
            """
            CREATE SINK writer AS SELECT 1 AS sensor_id, 2.5 AS reading WITH (connector = 'iceberg', type = 'upsert', primary_key = 'sensor_id',
              warehouse.path = 's3://warehouse/', database.name = 'db.db', table.name = 'readings');
            FLUSH;""",
            "docs/planning.md",
            "CREATE SOURCE sale (shop INT, amount INT, clerk INT)" + KAFKA,
            "docs/sinks.md",
            TAKINGS + """
            CREATE TABLE web_orders (id BIGINT PRIMARY KEY, total DECIMAL(12, 2));
            CREATE TABLE shop_orders (id BIGINT PRIMARY KEY, total DECIMAL(12, 2));""",
            "docs/subscriptions.md",
            TAKINGS,
            "docs/tables.md",
            "CREATE TABLE events (id INT, region VARCHAR, ts TIMESTAMPTZ);",
            "docs/upkeep.md",
            TAKINGS);

    @TempDir
    Path folder;

    static Stream<String> pages() throws IOException {
        return ManualPage.all().stream().filter(page -> !page.matches("docs/(trino|spark).md"));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyStatementSucceedsAndNothingItMadeFails(String page) throws Exception {
        Files.writeString(folder.resolve("events.jsonl"), "{\"id\": 1}\n");
        try (RegistryServer registry = new RegistryServer();
                Freshet freshet =
                        Freshet.open(Settings.of(folder.resolve("home"), Map.of("secret.variables", "PATH")))) {
            ManualPage examples = ManualPage.read(page, GIVEN.getOrDefault(page, ""))
                    .with("(?<= path = ').*?(?=')", folder + "/*.jsonl")
                    .with("schema.registry = '.*?'", registry.options())
                    .with("LAKE_SECRET_KEY", "PATH")
                    .with("-- Trino.*\\n.*", "");
            examples = page.equals("docs/mysql.md") ? onMysql(examples) : onPostgres(onLake(examples));
            Pattern.compile("(?<=topic = ')\\w+")
                    .matcher(examples.script())
                    .results()
                    .forEach(topic -> {
                        registry.register(topic.group() + "-key", "{'name':'id','type':'long'}");
                        registry.register(topic.group() + "-value", """
                            {'name':'before','type':['null',{'type':'record','name':'Row','fields':[{'name':'id','type':'long'}]}]},
                            {'name':'after','type':['null','Row']},{'name':'op','type':'string'}""");
                    });
            Session session = freshet.newSession();
            examples.statements().forEach(session::execute);
            session.execute("FLUSH");
            assertThat(session.execute("SELECT name, error FROM system.relations WHERE error IS NOT NULL")
                            .text(session.timeZone()))
                    .isEmpty();
        }
    }

    private static ManualPage onLake(ManualPage page) {
        String keys = Joiner.on("', ")
                        .withKeyValueSeparator(" = '")
                        .join(Services.s3().options()) + "'";
        return page.with(",\\s*s3\\.[\\w.]+ = '.*?'", "")
                .with("'s3://.*?'", "'" + Services.s3().createBucket() + "/warehouse', " + keys)
                .with("'http://localhost:8181'", "'" + Services.restCatalog().uri() + "', " + keys);
    }

    private static ManualPage onPostgres(ManualPage page) throws SQLException {
        if (!page.script().contains("postgres")) {
            return page;
        }
        PostgresService server = PostgresService.shared();
        String database = server.createDatabase();
        try (Connection connection = server.connect(database);
                Statement statement = connection.createStatement()) {
            statement.execute("""
                    CREATE TABLE customers (id int PRIMARY KEY, name text);
                    CREATE TABLE orders (id int PRIMARY KEY, customer_id int, amount numeric(12, 2));
                    CREATE TABLE refunds (id int PRIMARY KEY);
                    CREATE TABLE takings (country text PRIMARY KEY, payments bigint, total numeric)""");
        }
        return page.with("hostname = '.*?'", "hostname = '%s', port = '%d'".formatted(server.host(), server.port()))
                .with("jdbc:postgresql:[^']*", server.url(database))
                .with("'freshet'", "'" + PostgresService.USER + "'")
                .with("…|hunter2", PostgresService.PASSWORD)
                .with("(?<=database.name = ')shop", database);
    }

    /** The page's grants are run in the server, and are all the rights that its user has. */
    private static ManualPage onMysql(ManualPage page) throws SQLException {
        MysqlService server = MysqlService.shared();
        String name = server.createDatabase();
        ManualPage placed = page.with(
                        "hostname = '.*?'", "hostname = '%s', port = '%d'".formatted(server.host(), server.port()))
                .with("\\bfreshet\\b|shop(?=[.'])", name);
        try (Connection connection = server.connect(name);
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE orders (id int PRIMARY KEY)");
            statement.execute("CREATE USER " + name + " IDENTIFIED BY 'made-up'");
            for (String text : placed.statements()) {
                if (text.startsWith("GRANT")) {
                    statement.execute(text);
                }
            }
        }
        return placed.with("(?m)^GRANT.*", "").with("…", "made-up");
    }
}
