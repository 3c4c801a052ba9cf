package io.freshet.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import io.freshet.testing.Article;
import io.freshet.testing.MysqlService;
import io.freshet.testing.RestCatalogService;
import io.freshet.testing.Services;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MysqlIT extends MysqlTests {
    @Override
    MysqlService startServer() {
        return MysqlService.startMysql();
    }

    @Test
    void theWarehouseArticleRunsAsWrittenAndTakesANewColumn() throws Exception {
        String topic = Services.kafka().createTopic(1);
        String product =
                "{\"product_id\": \"p\", \"name\": \"pen\", \"category\": \"%s\", \"price\": 2, \"brand\": \"b\", \"updated_at\": \"2025-01-0%dT00:00:00Z\"}";
        Services.kafka().send(topic, List.of(product.formatted("office", 1), product.formatted("school", 3)));
        upstream.run(
                """
                CREATE TABLE orders (order_id BIGINT PRIMARY KEY, customer_id BIGINT, product_id VARCHAR(20), quantity INT,
                  unit_price DECIMAL(10, 2), discount_pct DECIMAL(5, 2), order_status VARCHAR(20), region VARCHAR(20), created_at DATETIME)""",
                "INSERT INTO orders VALUES (1, 1, 'p', 2, 10, NULL, 'new', 'eu', '2025-01-02 10:00'), (2, 2, 'p', 1, 10, 50, 'new', 'eu', '2025-01-02 11:00')");
        RestCatalogService catalog = Services.restCatalog();
        String namespace = upstream.schema();
        freshet.run(Article.read("warehouse.txt")
                .with("orders-db.prod", server.host())
                .with("3306", server.port())
                .with("cdc_reader", MysqlService.USER)
                .with("'secret'", "'" + MysqlService.PASSWORD + "'")
                .with("ecommerce", upstream.schema())
                .with("catalog.products", topic)
                .with("kafka:9092", Services.kafka().address())
                .with("http://iceberg-catalog:8181", catalog.uri())
                .with("s3://data-warehouse/iceberg", catalog.warehouse())
                .with(
                        "s3.region       = 'us-east-1'",
                        Joiner.on("', ")
                                        .withKeyValueSeparator(" = '")
                                        .join(Services.s3().options()) + "'")
                .with("'ods'", "'" + namespace + "'")
                .with("'dws'", "'" + namespace + "'")
                .statements());
        upstream.run(
                "ALTER TABLE orders ADD COLUMN channel VARCHAR(9)",
                "INSERT INTO orders VALUES (3, 1, 'p', 4, 10, NULL, 'new', 'eu', '2025-01-04 10:00', 'web')",
                "UPDATE orders SET quantity = 3 WHERE order_id = 1");
        freshet.run("FLUSH");

        String read = "CREATE SOURCE %s WITH (connector = 'iceberg', database.name = '%s', table.name = '%1$s', %s')";
        String options = Joiner.on("', ").withKeyValueSeparator(" = '").join(catalog.options());
        freshet.run(read.formatted("orders", namespace, options), read.formatted("daily_sales", namespace, options));
        assertThat(
                        freshet.run(
                                "SELECT product_category, order_count, units_sold, CAST(total_revenue AS INT) FROM daily_sales ORDER BY 1"))
                .containsExactly(List.of("office", "2", "4", "35"), List.of("school", "1", "4", "40"));
        assertThat(freshet.run("SELECT order_id, quantity, channel, _op FROM orders"))
                .map(row -> String.join(" ", row))
                .containsExactlyInAnyOrder(
                        "1 2 null Insert",
                        "2 1 null Insert",
                        "3 4 web Insert",
                        "1 2 null UpdateDelete",
                        "1 3 null UpdateInsert");
    }

    @Test
    void theServersCertificateIsChecked(@TempDir Path folder) throws Exception {
        String authority = upstream.value("SELECT CONCAT(@@datadir, 'ca.pem')");
        Assumptions.assumeTrue(Files.exists(Path.of(authority)), "the server is in a container");
        upstream.run("CREATE TABLE t (id INT PRIMARY KEY)");
        String create = "CREATE TABLE t (*) WITH (" + upstream.options()
                + ", table.name = 't', ssl.mode = '%s', ssl.root.cert = '%s')";
        refused(create.formatted("verify-full", authority), "cannot connect");
        refused(create.formatted("verify-ca", folder.resolve("absent.pem")), "cannot connect");
        refused(create.formatted("required", authority), "verify-ca");
        freshet.run(create.formatted("verify-ca", authority));
        upstream.run("INSERT INTO t VALUES (1)");
        agrees("t");
    }
}
