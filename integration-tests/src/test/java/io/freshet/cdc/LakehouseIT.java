package io.freshet.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import io.freshet.testing.Article;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The lakehouse article's statements, with only addresses and credentials changed, on PostgreSQL, Kafka and MinIO. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class LakehouseIT {
    private static final String CLICK = """
            {"session_id": "%s", "customer_id": %d, "page": "%s", "action": "view", "event_time": "2025-01-01T00:00:0%dZ"}""";

    @TempDir
    Path home;

    @Test
    void theSinksFollowTheDatabaseAndTheTopic() throws Exception {
        Article article = Article.read("lakehouse.txt");
        Upstream upstream = Upstream.postgres();
        upstream.run(
                "CREATE TABLE customers (id serial PRIMARY KEY, name text, email varchar(80), created_at timestamptz DEFAULT now())",
                "CREATE TABLE orders (id serial PRIMARY KEY, customer_id int, amount float8, status text, created_at timestamptz DEFAULT now())",
                "INSERT INTO customers (name, email) SELECT 'name ' || n, n || '@example.com' FROM generate_series(1, 20) n",
                "INSERT INTO orders (customer_id, amount, status) SELECT n % 25, n + 0.25, 'new' FROM generate_series(1, 200) n");
        String topic = Services.kafka().createTopic(2);
        Services.kafka().send(topic, List.of(CLICK.formatted("a", 1, "home", 1), CLICK.formatted("b", 2, "home", 2)));
        String bucket = Services.s3().createBucket();

        try (Follower freshet = new Follower(home)) {
            String[] statements = statements(article, upstream, topic, bucket);
            assertThat(statements).hasSize(8);
            freshet.run(statements);
            upstream.run(
                    "UPDATE customers SET email = NULL, name = 'renamed' WHERE id < 5; DELETE FROM customers WHERE id = 7",
                    "INSERT INTO customers (name) VALUES ('late')",
                    "UPDATE orders SET status = 'paid', customer_id = 3 WHERE id % 3 = 0; DELETE FROM orders WHERE id % 10 = 0");
            Services.kafka()
                    .send(topic, List.of(CLICK.formatted("a", 1, "cart", 3), CLICK.formatted("a", 1, "home", 4)));
            freshet.run("FLUSH");

            assertThat(committed(
                            freshet,
                            "orders_iceberg",
                            "order_id",
                            "customer_name",
                            "customer_email",
                            "amount",
                            "status"))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(
                            upstream.run(
                                    "SELECT o.id, name, email, amount, status FROM orders o JOIN customers c ON c.id = customer_id"));
            assertThat(committed(
                            freshet, "sessions_iceberg", "session_id", "page_views", "unique_pages", "session_end"))
                    .containsExactlyInAnyOrder(
                            List.of("a", "3", "2", "2025-01-01T00:00:04Z"),
                            List.of("b", "1", "1", "2025-01-01T00:00:02Z"));
            freshet.run("DROP SOURCE pg_source CASCADE");
        }
    }

    private static String[] statements(Article article, Upstream upstream, String topic, String bucket)
            throws Exception {
        PostgresService server = PostgresService.shared();
        Map<String, String> s3 = Services.s3().options();
        return article.with("127.0.0.1", server.host())
                .with("5432", server.port())
                .with("your_password", PostgresService.PASSWORD)
                .with("mydb", upstream.value("SELECT current_database()"))
                .with("'clickstream'", "'" + topic + "'")
                .with("localhost:9092", Services.kafka().address())
                .with(
                        "'s3://my-lakehouse/warehouse'",
                        "'" + bucket + "/warehouse', s3.endpoint = '"
                                + Services.s3().endpoint() + "'")
                .with("your-access-key", s3.get("s3.access.key"))
                .with("your-secret-key", s3.get("s3.secret.key"))
                .find("^CREATE .*?(?=;$)")
                .toArray(String[]::new);
    }

    /** Some columns of a sink's table, as Iceberg's own reader sees them. */
    private static List<List<String>> committed(Follower freshet, String sink, String... columns) {
        String location = freshet.run("SELECT metadata_location FROM system.relations WHERE name = '" + sink + "'")
                .get(0)
                .get(0);
        try (S3FileIO io = new S3FileIO()) {
            io.initialize(Services.s3().icebergProperties());
            Table table = new BaseTable(new StaticTableOperations(location, io), sink);
            return Streams.stream(IcebergGenerics.read(table).build())
                    .map(row -> Stream.of(columns)
                            .map(column -> Objects.toString(row.getField(column), null))
                            .toList())
                    .toList();
        }
    }
}
