package io.freshet.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.write.GenericRows;
import io.freshet.iceberg.write.LayoutCheck;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CREATE OR REPLACE TABLE keeps a table's UUID. A name keeps its field id only if the schema just before had it. */
class ReplacedTableTest {
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "orders");
    private static final Field ID = new Field("id", Type.BIGINT);
    private static final Field NOTE = new Field("note", Type.VARCHAR);
    private static final Field CITY = new Field("city", Type.VARCHAR);
    private static final Schema NOTES = Schema.of(ID, NOTE);

    @TempDir
    Path home;

    private Lake lake;
    private Table table;

    @BeforeEach
    void open() {
        lake = Lake.open(CatalogSpec.embedded(home));
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @Test
    void columnsThatKeepTheirIdsGiveTheDifferenceThoughThePartitionColumnGoes() {
        Schema first = Schema.of(CITY, ID, NOTE);
        table = lake.create(NAME, first, null, LayoutCheck.layout(first, 2, "city", ""), Map.of());
        new OtherEngine(table).append(List.of(List.of("Oslo", 1L, "a"), List.of("Rome", 2L, "b")));
        Follower follower = follow(NOTES);
        // A copy of a manifest is in no cache, as after a restart.
        table.rewriteManifests().clusterBy(file -> 0).commit();
        String uncached = follower.source().end();

        replace(Schema.of(NOTE, ID), List.of(List.of("b", 2L), List.of("c", 3L)));

        follower.moveTo(uncached, 10);
        assertThat(JavaValues.weights(NOTES.types(), follower.catchUp()))
                .isEqualTo(Map.of(List.of(1L, "a"), -1L, List.of(3L, "c"), 1L));
        replace(NOTES, List.of());
        follower.catchUp();
        assertThat(follower.rows()).isEmpty();
    }

    @Test
    void aColumnWithANewIdIsLostHistory() {
        create(NOTES, List.of(1L, "a"));
        Follower follower = follow(NOTES);

        replace(Schema.of(ID), List.of());
        replace(NOTES, List.of(List.of(2L, "b")));

        assertLost(follower, NOTES, "note");
        assertThat(follow(NOTES).rows()).containsExactly(List.of(2L, "b"));
    }

    @Test
    void aStructMemberWithANewIdIsLostHistory() {
        Schema places = Schema.of(new Field("place", Type.struct(List.of(ID, CITY))));
        create(places, List.of(List.of(1L, "Oslo")));
        Follower follower = follow(places);

        replace(Schema.of(new Field("place", Type.struct(List.of(ID)))), List.of());
        replace(places, List.of(List.of(List.of(2L, "Rome"))));

        assertLost(follower, places, "place");
    }

    @Test
    void aReaderThatHasSeenNoRowYetNoticesNewIdsToo() {
        table = lake.create(NAME, NOTES, null, 2, Map.of());
        Follower follower = follow(NOTES);

        replace(Schema.of(ID), List.of());
        replace(NOTES, List.of(List.of(2L, "b")));

        assertLost(follower::catchUp, "note");
    }

    @Test
    void aColumnThatKeepsItsIdButNotItsTypeIsRefusedOrLost() {
        create(NOTES, List.of(1L, "a"));
        Follower follower = follow(NOTES);
        Schema numbers = Schema.of(ID, new Field("note", Type.BIGINT));

        replace(numbers, List.of(List.of(2L, 5L)));

        assertThatThrownBy(follower::catchUp).hasMessageContaining("column \"note\" is VARCHAR, but long");
        TableSource rebound = new Follower(table, numbers, false, false).source();
        assertLost(() -> rebound.next(follower.position(), rebound.end(), 10), "note");
    }

    private void create(Schema columns, List<?> row) {
        table = lake.create(NAME, columns, null, 2, Map.of());
        GenericRows.append(table, columns, List.of(row));
    }

    private Follower follow(Schema columns) {
        Follower follower = new Follower(table, columns, false, false);
        follower.catchUp();
        return follower;
    }

    private void replace(Schema columns, List<List<?>> rows) {
        Transaction replace = lake.catalog()
                .buildTable(NAME, IcebergTypes.toIceberg(columns, null))
                .createOrReplaceTransaction();
        if (!rows.isEmpty()) {
            GenericRows.append(replace.table(), columns, rows);
        }
        replace.commitTransaction();
        UUID before = table.uuid();
        table.refresh();
        assertThat(table.uuid()).isEqualTo(before);
    }

    /** Both for a reader that has been running and for one that starts again from its position. */
    private void assertLost(Follower running, Schema columns, String column) {
        assertLost(running::catchUp, column);
        TableSource restarted = new Follower(table, columns, false, false).source();
        assertLost(() -> restarted.next(running.position(), restarted.end(), 10), column);
    }

    private static void assertLost(Runnable action, String column) {
        assertThatThrownBy(action::run)
                .hasMessageContaining("column \"" + column + "\"")
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.HISTORY_LOST));
    }
}
