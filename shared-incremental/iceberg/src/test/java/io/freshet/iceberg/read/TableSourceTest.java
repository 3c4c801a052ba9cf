package io.freshet.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.source.Split;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.write.DeleteFileWriter;
import io.freshet.iceberg.write.GenericRows;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableSourceTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "pairs");

    @TempDir
    Path home;

    private Lake lake;
    private Table table;
    private OtherEngine other;
    private Follower follower;

    @BeforeEach
    void open() {
        lake = Lake.open(CatalogSpec.embedded(home));
        table = lake.create(NAME, PAIRS, null, 2, Map.of());
        other = new OtherEngine(table);
        follower = new Follower(table, PAIRS, false, false);
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @Test
    void onlyRowsMoveThePosition() {
        assertThat(follower.source().end()).isEqualTo(TableSource.EMPTY);
        other.append(rows(0, 3));
        String end = follower.source().end();
        table.updateProperties().set("owner", "shop").commit();
        assertThat(follower.source().end()).isEqualTo(end).isNotEqualTo(TableSource.EMPTY);
    }

    @Test
    void aFirstReadComesInChunksAndAnotherReaderCanStopAtAnyOfThem() {
        other.append(rows(0, 25));
        other.append(rows(25, 30));
        assertThat(follower.source()
                        .backlog(TableSource.EMPTY, follower.source().end()))
                .isEqualTo(30);
        follower.step(follower.source().end(), 10);
        Follower late = new Follower(table, PAIRS, false, false);
        late.moveTo(follower.position(), 4);
        assertThat(late.rows()).containsExactlyInAnyOrderElementsOf(rows(0, 10));

        other.deleteEqual("id", row(3), false);
        follower.moveTo(follower.source().end(), 10);
        assertThat(follower.rows()).containsExactlyInAnyOrderElementsOf(GenericRows.read(table, PAIRS));
        follower.moveTo(late.position(), 10);
        assertThat(follower.rows()).containsExactlyInAnyOrderElementsOf(rows(0, 10));
    }

    @Test
    void filesSpreadOverLanesUnlessOrderMatters() {
        IntStream.range(0, 20).forEach(id -> other.append(rows(id, id + 1)));
        assertThat(follower.source()
                        .next(TableSource.EMPTY, follower.source().end(), 100)
                        .splits())
                .extracting(Split::lane)
                .doesNotHaveDuplicates();
        Follower ordered = new Follower(table, PAIRS, false, true);
        assertThat(Follower.rowsOf(PAIRS, ordered.catchUp())).isEqualTo(rows(0, 20));

        other.append(rows(20, 22));
        other.deleteEqual("id", List.of(5L, "new"), true);
        assertThat(ordered.source()
                        .next(ordered.position(), ordered.source().end(), 1)
                        .splits())
                .extracting(Split::lane)
                .containsOnly(0);
        assertThat(Follower.rowsOf(PAIRS, ordered.catchUp()))
                .containsExactly(row(5), row(20), row(21), List.of(5L, "new"));
    }

    @Test
    void theLargestFilesGetTheFirstLanes() {
        List.of(rows(0, 50), rows(50, 51), rows(51, 111), rows(111, 113)).forEach(other::append);
        assertThat(follower.source()
                        .next(TableSource.EMPTY, follower.source().end(), 1000)
                        .splits())
                .extracting(Split::lane)
                .containsExactly(1, 3, 0, 2);
    }

    @Test
    void aLargeFileIsSharedByLanes() {
        GenericRows.append(table, PAIRS, rows(0, 70_000));
        Follower counter = new Follower(table, PAIRS.select(List.of(0)), false, false);
        assertThat(counter.source()
                        .next(TableSource.EMPTY, counter.source().end(), 100_000)
                        .splits())
                .hasSize(2);
        assertThat(counter.catchUp().stream()
                        .flatMapToLong(delta -> Arrays.stream(((LongColumn) delta.column(0)).values(), 0, delta.size()))
                        .toArray())
                .isEqualTo(LongStream.range(0, 70_000).toArray());
    }

    @Test
    void aChangeTouchesNoOtherDataFile() {
        DataFile untouched = other.append(rows(0, 50)).get(0);
        List<DataFile> changed = other.append(rows(50, 100));
        follower.catchUp();
        table.io().deleteFile(untouched.location());
        other.deletePositions(changed, 7);
        other.append(rows(100, 101));
        List<Delta> changes = follower.catchUp();
        assertThat(Follower.rowsOf(PAIRS, changes)).hasSize(2);
        assertThat(JavaValues.weights(PAIRS.types(), changes)).isEqualTo(Map.of(row(57), -1L, row(100), 1L));
    }

    @Test
    void aListedCompactionCostsNothing() {
        other.append(rows(0, 10));
        follower.catchUp();
        other.append(rows(10, 12));
        other.compact();
        other.compact();
        assertThat(Follower.rowsOf(PAIRS, follower.catchUp())).isEqualTo(rows(10, 12));
        other.compact();
        other.deletePositions(other.dataFiles(), 0);
        assertThat(Follower.rowsOf(PAIRS, follower.catchUp())).hasSize(1);
        assertThat(follower.rows()).containsExactlyInAnyOrderElementsOf(GenericRows.read(table, PAIRS));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAppendOnlyTableYieldsOnlyItsNewRowsAcrossACompaction(boolean historyKept) {
        other.append(rows(0, 10));
        Follower appends = new Follower(table, PAIRS, true, false);
        appends.catchUp();
        other.append(rows(8, 12));
        other.compact();
        if (!historyKept) {
            other.expireHistory(false);
        }
        assertThat(Follower.rowsOf(PAIRS, appends.catchUp())).containsExactlyInAnyOrderElementsOf(rows(8, 12));
        assertThat(appends.rows()).hasSize(14);

        other.deletePositions(other.dataFiles(), 0);
        assertHistoryLost(appends::catchUp, "append-only");
    }

    @Test
    void aTailCountsOnceWhetherOrNotItIsCommitted() {
        DataFile first = other.append(rows(0, 3)).get(0);
        StagedFile staged = GenericRows.stage(table, PAIRS, rows(3, 6));
        Map<String, Positions> deleted =
                Map.of(first.location(), Positions.of(1), staged.location(), Positions.of(0, 2));
        TableImage image = TableImage.of(table).withTail(List.of(staged), deleted);
        follower.moveTo(TableSource.position(image), 2);
        assertThat(follower.rows()).containsExactlyInAnyOrder(row(0), row(2), row(4));

        Schema ids = PAIRS.select(List.of(0));
        Schema located = Schema.of(ids.field(0), new Field("file", Type.VARCHAR), new Field("position", Type.BIGINT));
        assertThat(Follower.rowsOf(
                        located,
                        LocatedRows.read(table, ids, image, staged.location()::equals)
                                .toList()))
                .containsExactly(List.of(4L, staged.location(), 1L));

        var commit = table.newRowDelta().addRows(staged.toDataFile(table));
        DeleteFileWriter.delete(table, commit, List.of(staged.toDataFile(table)), deleted);
        commit.commit();
        assertThat(follower.catchUp()).isEmpty();
    }

    @Test
    void expiredFilesAreLostHistory() {
        other.append(rows(0, 3));
        follower.catchUp();
        table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
        other.append(rows(3, 4));
        other.expireHistory(true);
        assertHistoryLost(
                () -> follower.source()
                        .next(follower.position(), follower.source().end(), 10),
                "is gone");
        assertThat(follower.source()
                        .backlog(follower.position(), follower.source().end()))
                .isPositive();
    }

    @Test
    void aPositionInADroppedTableIsLostHistory() {
        other.append(rows(0, 3));
        follower.catchUp();
        lake.drop(NAME);
        TableSource again = new Follower(lake.create(NAME, PAIRS, null, 2, Map.of()), PAIRS, false, false).source();
        assertHistoryLost(() -> again.next(follower.position(), again.end(), 10), "dropped");
    }

    @Test
    void aColumnInUseMayNotBeDroppedOrReplaced() {
        other.append(rows(0, 3));
        follower.catchUp();
        Follower ids = new Follower(table, PAIRS.select(List.of(0)), false, false);
        ids.catchUp();
        table.updateSchema().deleteColumn("name").commit();
        other.append(List.of(List.of(3L)));
        assertThatThrownBy(follower::catchUp).hasMessageContaining("column \"name\" does not exist");
        assertThat(ids.catchUp()).hasSize(1);

        table.updateSchema().addColumn("name", Types.StringType.get()).commit();
        TableSource restarted = new Follower(table, PAIRS, false, false).source();
        assertHistoryLost(() -> restarted.next(follower.position(), restarted.end(), 10), "column \"name\"");
    }

    private static void assertHistoryLost(Runnable action, String message) {
        assertThatThrownBy(action::run)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.HISTORY_LOST));
    }

    private static List<Object> row(long id) {
        return List.of(id, "name " + id);
    }

    private static List<List<Object>> rows(int start, int end) {
        return LongStream.range(start, end).mapToObj(TableSourceTest::row).toList();
    }
}
