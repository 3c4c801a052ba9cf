package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.Lake;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ForeignTablesTest extends OneProcess {
    private static final TableIdentifier ORDERS = TableIdentifier.of("shop", "orders");

    @BeforeEach
    void define() throws IOException {
        outside(lake -> create(lake, 1, 2));
        run("CREATE MATERIALIZED VIEW v AS SELECT id FROM shop.orders");
    }

    private static void create(Lake lake, int... ids) throws IOException {
        Table table = lake.create(
                ORDERS, Schema.of(new Field("id", Type.INTEGER), new Field("note", Type.VARCHAR)), null, 2, Map.of());
        for (int id : ids) {
            new OutsideWriter(table).insert(Map.of("id", id));
        }
    }

    @Test
    void aViewFollowsThroughSchemaChangesThatSpareItsColumns() throws IOException {
        outside(lake -> {
            Table table = lake.load(ORDERS).orElseThrow();
            table.updateSchema()
                    .deleteColumn("note")
                    .addColumn("price", Types.LongType.get())
                    .commit();
            new OutsideWriter(table).insert(Map.of("id", 3, "price", 5L));
        });
        run("CREATE MATERIALIZED VIEW w AS SELECT sum(price) FROM shop.orders", "DELETE FROM shop.orders WHERE id = 1");
        assertThat(rows("v, w")).containsExactly("2 5", "3 5");
        outside(lake -> {
            Table table = lake.load(ORDERS).orElseThrow();
            table.updateSchema().deleteColumn("price").commit();
            new OutsideWriter(table).insert(Map.of("id", 4));
        });
        assertRefused("FLUSH", "price");
    }

    @Test
    void aTableThatIsReplacedResynchronisesAndOnlyTheDifferenceFlowsOn() throws IOException {
        run(sink("log", "SELECT * FROM v", "type = 'append-only'"), "FLUSH");
        outside(lake -> lake.drop(ORDERS));
        assertRefused("FLUSH", "shop.orders");
        outside(lake -> create(lake, 2, 3));
        assertThat(committed("public.v")).containsExactly("2", "3");
        assertThat(Rows.sorted(node.query("SELECT id, _op FROM out.log")))
                .containsExactly("1 Delete", "1 Insert", "2 Insert", "3 Insert");
    }

    @Test
    void anIcebergSourceFollowsARollbackAndAnExpiryButNotACompaction() throws IOException {
        run(
                "CREATE SOURCE s WITH (connector = 'iceberg', database.name = 'shop', table.name = 'orders')",
                "CREATE MATERIALIZED VIEW w AS SELECT id FROM s",
                sink("log", "SELECT * FROM w", "type = 'append-only'"),
                "FLUSH");
        outside(lake -> {
            Table table = lake.load(ORDERS).orElseThrow();
            table.manageSnapshots()
                    .rollbackTo(table.currentSnapshot().parentId())
                    .commit();
            new OutsideWriter(table).insert(Map.of("id", 3));
        });
        assertThat(committed("public.w")).containsExactly("1", "3");
        outside(lake -> new OutsideWriter(lake.load(ORDERS).orElseThrow()).compact(new Random(1)));
        assertThat(committed("public.w")).containsExactly("1", "3");

        node.close();
        outside(lake -> {
            OutsideWriter other = new OutsideWriter(lake.load(ORDERS).orElseThrow());
            other.table()
                    .newDelete()
                    .deleteFromRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue())
                    .commit();
            other.insert(Map.of("id", 3));
            other.insert(Map.of("id", 4));
            other.expireAllButNewest();
        });
        node = world.start();
        assertThat(committed("public.w")).containsExactly("3", "4");
        assertThat(Rows.sorted(node.query("SELECT id, _op FROM out.log")))
                .containsExactly("1 Delete", "1 Insert", "2 Delete", "2 Insert", "3 Insert", "4 Insert");
    }

    @Test
    void theTableIsNeitherListedNorDropped() {
        assertThat(node.query("SELECT name FROM system.relations")).containsExactly("v");
        assertRefused("DROP TABLE shop.orders", "does not define");
        run("DROP MATERIALIZED VIEW v");
        assertThat(rows("shop.orders")).containsExactly("1 NULL", "2 NULL");
    }

    @Test
    void aColumnThatIsReplacedWithoutASnapshotResynchronisesTheView() throws IOException {
        for (boolean whileDown : List.of(false, true)) {
            if (whileDown) {
                node.close();
            }
            outside(lake -> {
                Table table = lake.load(ORDERS).orElseThrow();
                table.updateSchema().deleteColumn("id").commit();
                table.updateSchema().addColumn("id", Types.IntegerType.get()).commit();
            });
            node = whileDown ? world.start() : node;
            assertThat(committed("public.v")).hasSize(whileDown ? 3 : 2).containsOnly("NULL");
            run("INSERT INTO shop.orders (id) VALUES (7)");
            assertThat(committed("public.v")).contains("7");
        }
    }
}
