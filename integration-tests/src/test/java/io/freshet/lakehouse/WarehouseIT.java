package io.freshet.lakehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.testing.MysqlService;
import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The warehouse article against MySQL's protocol, Kafka, a REST catalog and MinIO. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class WarehouseIT {
    private static final String SALES =
            "region product_category product_brand order_count unique_customers units_sold total_revenue avg_order_value discounted_orders";

    @TempDir
    Path home;

    @Test
    void bothLayersFollowOrdersAndTheProductsOfTheirTime() throws Exception {
        MysqlService mysql = MysqlService.startMariaDb();
        String shop = mysql.createDatabase();
        String products = Services.kafka().createTopic(1);
        String layers = Services.uniqueName();
        List<String> statements = Article.statements(
                "warehouse.txt",
                Services.restCatalog().uri(),
                Services.s3().endpoint(),
                Map.of(
                        "orders-db.prod",
                        mysql.host(),
                        "3306",
                        "" + mysql.port(),
                        "cdc_reader",
                        MysqlService.USER,
                        "secret",
                        MysqlService.PASSWORD,
                        "ecommerce",
                        shop,
                        "catalog.products",
                        products,
                        "ods",
                        layers,
                        "dws",
                        layers));
        assertThat(statements).hasSize(6);

        try (Connection connection = mysql.connect(shop);
                Statement orders = connection.createStatement();
                LakeReader lake = new LakeReader()) {
            orders.execute("""
                    CREATE TABLE orders (order_id BIGINT PRIMARY KEY, customer_id BIGINT, product_id VARCHAR(20), quantity INT,
                      unit_price DECIMAL(10,2), discount_pct DECIMAL(5,2), order_status VARCHAR(20), region VARCHAR(20), created_at TIMESTAMP)""");
            orders.execute("""
                    INSERT INTO orders VALUES (1, 7, 'p', 2, 10.00, NULL, 'new', 'eu', '2025-03-01 10:00:00'),
                      (2, 7, 'p', 1, 10.00, 25, 'new', 'eu', '2025-03-01 11:00:00'), (3, 8, 'unknown', 1, 5.00, 0, 'new', 'us', '2025-03-01 12:00:00')""");
            Services.kafka().send(products, List.of(product("tools", "2025-01-01T00:00:00Z")));
            run(statements);
            assertThat(lines(lake.table(layers, "daily_sales"), SALES))
                    .containsExactlyInAnyOrder("eu tools Acme 2 1 3 27.5 13.75 1", "us null null 1 1 1 5 5 0");

            Services.kafka().send(products, List.of(product("garden", "2025-03-01T10:30:00Z")));
            orders.execute("UPDATE orders SET quantity = 3 WHERE order_id = 1");
            orders.execute("DELETE FROM orders WHERE order_id = 3");
            run(List.of());

            assertThat(lines(lake.table(layers, "daily_sales"), SALES))
                    .containsExactlyInAnyOrder("eu tools Acme 1 1 3 30 30 0", "eu garden Acme 1 1 1 7.5 7.5 1");
            assertThat(lines(lake.table(layers, "orders"), "order_id quantity _op"))
                    .containsExactlyInAnyOrder(
                            "1 2 Insert",
                            "2 1 Insert",
                            "3 1 Insert",
                            "1 2 UpdateDelete",
                            "1 3 UpdateInsert",
                            "3 1 Delete");
        }
    }

    private static String product(String category, String time) {
        return "{\"product_id\":\"p\",\"name\":\"Spade\",\"category\":\"%s\",\"price\":10,\"brand\":\"Acme\",\"updated_at\":\"%s\"}"
                .formatted(category, time);
    }

    /** Runs statements and then FLUSH, in a new process's stead. */
    private void run(List<String> statements) {
        try (Freshet freshet = Freshet.open(Settings.of(home, Map.of("parallelism", "1")))) {
            Session session = freshet.newSession();
            statements.forEach(session::execute);
            session.execute("FLUSH");
        }
    }

    private static List<String> lines(Table table, String columns) throws IOException {
        return LakeReader.rows(table, table.currentSnapshot().snapshotId()).stream()
                .map(row -> LakeReader.line(row, columns))
                .toList();
    }
}
