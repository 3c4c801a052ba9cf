package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.iceberg.schema.OwnFiles;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.iceberg.write.LayoutCheck;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionedTableTest extends TableFixture {
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void anUpdateMovesItsRowToTheNewPartition(int version) {
        createTable(LayoutCheck.layout(SCHEMA, version, "name", "id DESC"));
        Pipeline pipeline = start(Mode.KEYED.spec(), 1, null);
        pipeline.flush(List.of(plus(row(1, "a"), row(2, "a"), row(3, "b"))));
        pipeline.record(List.of(plus(row(4, "c"), row(5, "c"))));

        pipeline.flush(List.of(minus(row(1, "a"), row(4, "c")), plus(row(1, "b"), row(4, null))));

        assertThat(other.rows())
                .containsExactlyInAnyOrder(row(1, "b"), row(2, "a"), row(3, "b"), row(4, null), row(5, "c"));
        assertThat(LayoutCheck.checkFiles(other.table())).hasSize(5).allMatch(file -> file.sortOrderId() == 1);
        LayoutCheck.checkPruning(other.table(), "name");
        assertThat(other.table()
                        .newScan()
                        .filter(Expressions.equal("name", "b"))
                        .planFiles())
                .hasSize(2);
    }

    @Test
    void rowsThatSpilledOnTheirWayCanBeRemoved() {
        budget = new MemoryBudget(256 << 10);
        createTable(LayoutCheck.layout(SCHEMA, 2, "name", "id DESC"));
        Pipeline pipeline = start(Mode.KEYED.spec(), 1, null);
        List<?>[] rows =
                IntStream.range(0, 12_000).mapToObj(id -> row(id, "p" + id % 7)).toArray(List<?>[]::new);
        pipeline.step(List.of(plus(Arrays.copyOf(rows, 10))), true, false);
        pipeline.step(List.of(plus(Arrays.copyOfRange(rows, 10, rows.length))), true, false);

        pipeline.flush(List.of(minus(Arrays.copyOfRange(rows, 5, 11_995))));

        assertThat(other.rows())
                .map(row -> (Object) ((List<?>) row).get(0))
                .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 11_995L, 11_996L, 11_997L, 11_998L, 11_999L);
        assertThat(LayoutCheck.checkFiles(other.table()))
                .map(DataFile::location)
                .allMatch(file -> file.contains("/" + OwnFiles.prefix(other.table()) + "2-0-"));
    }

    @Test
    void aRunningWriterFollowsAChangeOfLayout() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED.spec(), 1, null);
        pipeline.flush(List.of(plus(row(1, "a"), row(2, "b"))));
        other.table().refresh();
        other.table().updateSpec().addField("name").commit();
        other.table().replaceSortOrder().desc("id").commit();

        pipeline.flush(List.of(plus(row(3, "a"))));
        pipeline.flush(List.of(minus(row(1, "a")), plus(row(4, "a"), row(5, "a"))));

        assertThat(LayoutCheck.checkFiles(other.table()))
                .map(file ->
                        "spec %d, order %d, %d rows".formatted(file.specId(), file.sortOrderId(), file.recordCount()))
                .containsExactlyInAnyOrder(
                        "spec 0, order 0, 2 rows", "spec 0, order 0, 1 rows", "spec 1, order 1, 2 rows");
        assertThat(other.rows()).containsExactlyInAnyOrder(row(2, "b"), row(3, "a"), row(4, "a"), row(5, "a"));
    }

    @Test
    void compactionMergesAndSortsEachCrowdedPartitionAndTheIndexFollows() {
        createTable(LayoutCheck.layout(SCHEMA, 2, "name", "id DESC"));
        Pipeline pipeline = start(Mode.KEYED.spec(), 1, null);
        for (int id = 0; id < 8; id++) {
            pipeline.record(List.of(plus(row(id, "a"), row(10 + id, null), row(20 + id, "rare" + id))));
        }
        pipeline.flush(List.of());
        Table table = other.table();
        table.refresh();
        table.updateSpec().removeField("name").commit();

        assertThat(TableUpkeep.compact(table, SCHEMA)).isTrue();
        assertThat(TableUpkeep.compact(table, SCHEMA)).isFalse();
        pipeline.flush(List.of(minus(row(2, "a"), row(11, null))));

        assertThat(LayoutCheck.checkFiles(table))
                .hasSize(10)
                .allMatch(file -> file.sortOrderId() == 1 && file.specId() == 0);
        assertThat(other.rows()).hasSize(22).doesNotContain(row(2, "a"), row(11, null));
    }
}
