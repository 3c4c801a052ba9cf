package io.freshet.usecases;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import io.freshet.connectors.Topics;
import io.freshet.testing.Article;
import io.freshet.testing.LogisticsArticle;
import io.freshet.testing.MysqlService;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The articles' statements in a host, with only addresses and credentials changed. Each view, as the host reads it, and
 * each sink, as Iceberg's library reads it, is compared with DuckDB on the same input.
 *
 * @param define runs one of Freshet's statements in an empty schema
 * @param query runs a query in the host's own engine, and gives rows whose values are separated by white space
 */
public record UseCases(Consumer<String> define, Function<String, List<String>> query) {
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[ T]([\\d:.]+)(?: UTC|(Z|[+-][\\d:]+))?");

    public void play(String article) throws Exception {
        switch (article) {
            case "logistics" -> logistics();
            case "lakehouse" -> lakehouse();
            case "warehouse" -> warehouse();
            case "payments" -> payments();
            case "sensors" -> sensors();
            default -> throw new IllegalArgumentException(article);
        }
    }

    /** Its statements are defined as one script, since the table needs the {@code SET} before it. */
    private void logistics() throws Exception {
        LogisticsArticle article = new LogisticsArticle();
        article.publish(true);
        define.accept(article.statements().stream()
                .map(statement ->
                        article.addressed(statement, Services.restCatalog().options()))
                .collect(Collectors.joining(";\n"))
                .replace("'public.", "'"));
        article.publish(false);
        define.accept("FLUSH");
        try (Connection duck = duck()) {
            for (MatchResult source : article.sources()) {
                run(
                        List.of(duck),
                        "CREATE VIEW %s AS FROM read_json('%s')"
                                .formatted(source.group(1), LogisticsArticle.file(source.group(3))));
            }
            check(duck, "logistics_joined_mv", "logistics_joined_iceberg_sink", article.queryOf("logistics_joined_mv"));
            check(duck, "truck_fleet_overview", null, article.queryOf("truck_fleet_overview"));
        }
        article.sources().forEach(source -> define.accept("DROP SOURCE " + source.group(1) + " CASCADE"));
    }

    private void lakehouse() throws Exception {
        PostgresService server = PostgresService.shared();
        String database = server.createDatabase();
        String topic = Services.kafka().createTopic(2);
        Map<String, String> s3 = Services.s3().options();
        Article article = Article.read("lakehouse.txt")
                .with("127.0.0.1", server.host())
                .with("5432", server.port())
                .with("your_password", PostgresService.PASSWORD)
                .with("mydb", database)
                .with("rw_lakehouse_slot", database)
                .with("'clickstream'", "'" + topic + "'")
                .with("localhost:9092", Services.kafka().address())
                .with(
                        "'s3://my-lakehouse/warehouse'",
                        "'%s/w', s3.endpoint = '%s'"
                                .formatted(
                                        Services.s3().createBucket(),
                                        Services.s3().endpoint()))
                .with("your-access-key", s3.get("s3.access.key"))
                .with("your-secret-key", s3.get("s3.secret.key"));
        try (Connection postgres = server.connect(database);
                Connection duck = duck()) {
            run(
                    List.of(postgres, duck),
                    "CREATE TABLE customers (id int PRIMARY KEY, name text, email text, created_at timestamptz)",
                    "CREATE TABLE orders (id int PRIMARY KEY, customer_id int, amount float8, status text, created_at timestamptz)",
                    "INSERT INTO customers SELECT n, 'c' || n, 'e' || n, TIMESTAMPTZ '2025-01-01 09:30:00+02' FROM generate_series(1, 9) g(n)",
                    "INSERT INTO orders SELECT n, n % 12, n + 0.25, 'new', TIMESTAMPTZ '2025-02-01 10:00:07+00' FROM generate_series(1, 50) g(n)");
            article.find("^CREATE .*?(?=;$)").forEach(define);
            run(
                    List.of(postgres, duck),
                    "UPDATE customers SET name = 'renamed' WHERE id < 3",
                    "UPDATE orders SET status = 'paid', customer_id = 3 WHERE id % 3 = 0",
                    "DELETE FROM orders WHERE id % 10 = 0");
            publish(duck, "clickstream", topic, """
                    SELECT 's' || n % 5 AS session_id, n % 5 AS customer_id, 'p' || n % 3 AS page, 'view' AS action,
                      TIMESTAMP '2025-01-01' + to_seconds(n) AS event_time FROM range(13) g(n)""");
            define.accept("FLUSH");

            check(duck, "enriched_orders", "orders_iceberg", queryOf(article, "enriched_orders"));
            check(duck, "session_summary", "sessions_iceberg", queryOf(article, "session_summary"));
            define.accept("DROP SOURCE pg_source CASCADE");
            define.accept("DROP SOURCE clickstream CASCADE");
        }
    }

    private void warehouse() throws Exception {
        MysqlService server = MysqlService.shared();
        String database = server.createDatabase();
        String topic = Services.kafka().createTopic(1);
        Article article = Article.read("warehouse.txt")
                .onRestCatalog("s3://data-warehouse/iceberg")
                .with("orders-db.prod", server.host())
                .with("'3306'", "'" + server.port() + "'")
                .with("cdc_reader", MysqlService.USER)
                .with("'secret'", "'" + MysqlService.PASSWORD + "'")
                .with("ecommerce", database)
                .with("catalog.products", topic)
                .with("'ods'", "'" + database + "'")
                .with("'dws'", "'" + database + "'");
        try (Connection mysql = server.connect(database);
                Connection duck = duck()) {
            run(
                    List.of(mysql, duck),
                    """
                    CREATE TABLE orders (order_id BIGINT PRIMARY KEY, customer_id BIGINT, product_id VARCHAR(9), quantity INT,
                      unit_price DECIMAL(10, 2), discount_pct DECIMAL(5, 2), order_status VARCHAR(9), region VARCHAR(9), created_at DATETIME)""",
                    "INSERT INTO orders VALUES (1, 1, 'p', 2, 10, NULL, 'new', 'eu', '2025-01-02 10:00:00'), (2, 2, 'p', 1, 10, 50, 'new', 'eu', '2025-01-02 11:00:00')");
            publish(duck, "raw_products_kafka", topic, """
                    SELECT 'p' AS product_id, 'pen' AS name, 'kind' || n AS category, 2 AS price, 'b' AS brand,
                      TIMESTAMP '2025-01-01' + to_days(2 * n::INT) AS updated_at FROM range(2) g(n)""");
            Stream.of(article.statements()).forEach(define);
            run(
                    List.of(mysql, duck),
                    "INSERT INTO orders VALUES (3, 1, 'p', 4, 10, 25, 'new', 'eu', '2025-01-04 10:00:00')",
                    "UPDATE orders SET quantity = 3 WHERE order_id = 1");
            define.accept("FLUSH");

            run(
                    List.of(duck),
                    "CREATE VIEW raw_orders_mysql AS FROM orders",
                    "CREATE VIEW dwd_order_details AS "
                            + queryOf(article, "dwd_order_details")
                                    .replace("LEFT JOIN", "ASOF LEFT JOIN")
                                    .replace("FOR SYSTEM_TIME AS OF o.created_at", "")
                            + " AND o.created_at >= p.updated_at");
            check(duck, "dwd_order_details", null, "FROM dwd_order_details");
            check(duck, "dws_daily_sales", "dws_daily_sales_sink", queryOf(article, "dws_daily_sales"));
            assertThat(committed("ods_orders_sink", "order_id, quantity, _op"))
                    .containsExactlyInAnyOrder(
                            "1 2 Insert", "2 1 Insert", "3 4 Insert", "1 2 UpdateDelete", "1 3 UpdateInsert");
            define.accept("DROP SOURCE raw_orders_mysql CASCADE");
            define.accept("DROP SOURCE raw_products_kafka CASCADE");
        }
    }

    private void payments() throws Exception {
        String topic = Services.kafka().createTopic(2);
        String alerts = Services.kafka().createTopic(1);
        Article article = Article.read("payments.txt")
                .onRestCatalog("s3://payments-lakehouse/warehouse")
                .with("payments.events", topic)
                .with("fraud.alerts", alerts)
                .with("'payments'", "'" + Services.uniqueName() + "'");
        article.script().forEach(define);
        try (Connection duck = duck()) {
            publish(duck, "payment_events", topic, """
                    SELECT 'p' || n AS payment_id, 'm' || n % 3 AS merchant_id, 'c' || n * n % 7 AS customer_id, n * 7.25 AS amount,
                      'EUR' AS currency, if(n % 4 = 0, 'failed', 'paid') AS status, 'card' AS payment_method, 'r' || n % 2 AS region,
                      TIMESTAMP '2025-01-01 00:55:00' + to_seconds(7 * n) AS created_at FROM range(80) g(n)""");
            define.accept("FLUSH");

            assertThat(query.apply("SELECT count(snapshot_id) FROM freshet.system.epochs WHERE name IN"
                            + " ('payments_raw_sink', 'merchant_stats_sink', 'fraud_signals_sink')"
                            + " GROUP BY epoch ORDER BY 1 DESC LIMIT 1"))
                    .containsExactly("3");
            String signals = queryOf(article, "fraud_signals").replaceFirst("TUMBLE\\(.*\\)", """
                    (SELECT *, time_bucket(INTERVAL 5 MINUTE, created_at) AS window_start, window_start + INTERVAL 5 MINUTE AS window_end FROM payment_events)""");
            check(duck, null, "payments_raw_sink", "FROM payment_events");
            check(duck, "merchant_hourly_stats", "merchant_stats_sink", queryOf(article, "merchant_hourly_stats"));
            check(duck, "fraud_signals", null, signals);
            List<String> suspicious =
                    rows(duck, "SELECT customer_id, volume_5min FROM (" + signals + ") WHERE is_suspicious");
            assertThat(committed("fraud_signals_sink", "customer_id, volume_5min"))
                    .containsAll(suspicious);
            List<String> sent = new ArrayList<>();
            for (ConsumerRecord<String, String> message :
                    Topics.committed(Services.kafka().address(), alerts)) {
                JsonNode alert = new ObjectMapper().readTree(message.value());
                sent.add(line(Stream.of(
                        alert.get("customer_id").asText(),
                        alert.get("volume_5min").asText())));
            }
            assertThat(sent).isNotEmpty().doesNotHaveDuplicates().containsAll(suspicious);
            define.accept("DROP SOURCE payment_events CASCADE");
        }
    }

    private void sensors() throws IOException {
        SensorsArticle article = new SensorsArticle();
        Stream.of(article.statements()).forEach(define);
        List<String> averages = new ArrayList<>();
        for (int append = 1; append <= 2; append++) {
            article.append(append);
            define.accept("FLUSH");
            averages.addAll(query.apply("SELECT average_reading FROM average_sensor_readings"));
        }
        assertThat(averages).containsExactly("2.3", "4.5");
        assertThat(query.apply("SELECT count(*) FROM sensors_readings")).containsExactly("4");
        define.accept("DROP SOURCE sensors_readings CASCADE");
    }

    private static String queryOf(Article article, String view) {
        return article.find("(?<=^CREATE MATERIALIZED VIEW " + view + " AS).*?(?=;$)")
                .get(0);
    }

    private static Connection duck() throws SQLException {
        return DriverManager.getConnection("jdbc:duckdb:");
    }

    private static void run(List<Connection> databases, String... statements) throws SQLException {
        for (Connection database : databases) {
            try (Statement statement = database.createStatement()) {
                for (String text : statements) {
                    statement.execute(text);
                }
            }
        }
    }

    /** Makes a table in DuckDB, and sends its rows to a topic. */
    private static void publish(Connection duck, String table, String topic, String rows) throws SQLException {
        run(List.of(duck), "CREATE TABLE " + table + " AS " + rows);
        Services.kafka().send(topic, rows(duck, "SELECT to_json(t)::VARCHAR FROM " + table + " t"));
    }

    /** Compares every column that the oracle gives. */
    private void check(Connection duck, String view, String sink, String oracle) throws SQLException {
        String columns = String.join(", ", rows(duck, "SELECT column_name FROM (DESCRIBE " + oracle + ")"));
        List<String> expected = rows(duck, oracle);
        assertThat(expected).isNotEmpty();
        if (view != null) {
            assertThat(query.apply("SELECT " + columns + " FROM " + view))
                    .as(view)
                    .map(row -> line(Stream.of(row)))
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
        if (sink != null) {
            assertThat(committed(sink, columns)).as(sink).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    private List<String> committed(String sink, String columns) {
        String location = query.apply(
                        "SELECT metadata_location FROM freshet.system.relations WHERE name = '" + sink + "'")
                .get(0);
        try (S3FileIO files = new S3FileIO()) {
            files.initialize(Services.s3().icebergProperties());
            Table table = new BaseTable(new StaticTableOperations(location, files), sink);
            return Streams.stream(IcebergGenerics.read(table).build())
                    .map(row -> line(Splitter.on(", ").splitToStream(columns).map(row::getField)))
                    .toList();
        }
    }

    private static List<String> rows(Connection duck, String query) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = duck.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(line(row.stream()));
            }
        }
        return rows;
    }

    /** One text for what engines print differently: times, NULL, and the places of a quotient. */
    private static String line(Stream<?> values) {
        String text = TIME.matcher(values.map(String::valueOf).collect(Collectors.joining(" ")))
                .replaceAll(time -> LocalDateTime.parse(time.group(1) + "T" + time.group(2))
                        .toInstant(ZoneOffset.of(Objects.requireNonNullElse(time.group(3), "Z")))
                        .toString());
        return Splitter.onPattern("\\s")
                .splitToStream(text.replace("NULL", "null"))
                .map(word -> word.matches("\\d+\\.\\d+")
                        ? new BigDecimal(word)
                                .setScale(5, RoundingMode.HALF_UP)
                                .stripTrailingZeros()
                                .toPlainString()
                        : word)
                .collect(Collectors.joining(" "));
    }
}
