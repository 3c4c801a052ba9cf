package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.expressions.Expressions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RefusalTest extends TableFixture {
    @BeforeEach
    void create() {
        createTable(2);
    }

    @Test
    void anotherDeploymentsTableIsRefused() {
        start(Mode.KEYED, null).flush(List.of(plus(row(1, "a"))));
        WriteSpec laptop = new WriteSpec("target", "laptop", "sink", SCHEMA, null, false, false);

        assertRefused(() -> start(laptop, 1, null), ErrorCode.CONFLICT, "deployment \"default\", not \"laptop\"");
    }

    @Test
    void aRecordOlderThanTheTableIsRefusedWithBothEpochs() {
        Pipeline pipeline = start(Mode.KEYED, null);
        Pipeline.Saved old = pipeline.flush(List.of(plus(row(1, "a"))));
        pipeline.flush(List.of(plus(row(2, "b"))));

        assertRefused(
                () -> start(Mode.KEYED, old), ErrorCode.CONFLICT, "holds epoch 2, but the epoch record is at epoch 1");
    }

    @ParameterizedTest
    @EnumSource(names = {"KEYED", "APPEND"})
    void anOutsideInsertStopsTheTableUntilItIsUndone(Mode mode) {
        Pipeline pipeline = start(mode, null);
        pipeline.flush(List.of(plus(row(1, "a"))));
        long ours = head().snapshotId();
        other.insert(List.of(row(9, "theirs")));

        assertRefused(() -> pipeline.flush(List.of(plus(row(2, "b")))), ErrorCode.CONFLICT, "(append)");

        other.table().manageSnapshots().rollbackTo(ours).commit();
        pipeline.flush(List.of());
        assertThat(other.rows()).containsExactlyInAnyOrder(row(1, "a"), row(2, "b"));
    }

    @ParameterizedTest
    @EnumSource(names = {"KEYED", "KEYLESS"})
    void anOutsideUpdateIsFoundEvenBehindACompactionWithNoHistory(Mode mode) {
        Pipeline.Saved saved = start(mode, null).flush(List.of(plus(row(1, "a"), row(2, "b"))));
        other.overwrite(List.of(row(1, "a"), row(2, "tampered")));
        other.compact();
        other.expireAllButNewest();

        assertRefused(() -> start(mode, saved).flush(List.of()), ErrorCode.CONFLICT, "altered 1 of its rows");
    }

    @Test
    void anOutsideDeleteIsFoundByItsCount() {
        Pipeline.Saved saved = start(Mode.APPEND, null).flush(List.of(plus(row(1, "a"), row(2, "b"))));
        other.overwrite(List.of(row(1, "a")));
        other.compact();
        other.expireAllButNewest();

        assertRefused(() -> start(Mode.APPEND, saved).flush(List.of()), ErrorCode.CONFLICT, "1 rows instead of 2");
    }

    @Test
    void aRollbackIsAConflict() {
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.flush(List.of(plus(row(1, "a"))));
        long first = head().snapshotId();
        Pipeline.Saved saved = pipeline.flush(List.of(minus(row(1, "a")), plus(row(1, "b"))));
        other.table().refresh();
        other.table().manageSnapshots().rollbackTo(first).commit();

        assertRefused(() -> start(Mode.KEYED, saved).flush(List.of()), ErrorCode.CONFLICT, "rolled back");
    }

    @Test
    void aPipelineWhoseTableWasAdoptedByAnotherStops() {
        Pipeline first = start(Mode.KEYED, null);
        first.flush(List.of(plus(row(1, "a"))));
        start(Mode.KEYED, null).flush(List.of(plus(row(1, "b"))));

        assertRefused(() -> first.flush(List.of(plus(row(2, "c")))), ErrorCode.CONFLICT, "another writer");
        assertThat(other.rows()).containsExactly(row(1, "b"));
    }

    @Test
    void aPartitionTransformOfALaterIcebergIsRefused() {
        other.table().updateSpec().addField(Expressions.bucket("name", 4)).commit();
        TableOperations operations = PinnedOperations.operationsOf(other.table());
        String json = TableMetadataParser.toJson(operations.current()).replace("bucket[4]", "zorder");
        Table later = new BaseTable(
                PinnedOperations.operationsOf(PinnedOperations.pin(
                        other.table(), TableMetadataParser.fromJson("later.json", json), Map.of())),
                "target");

        assertRefused(() -> MaintainedTable.open(later, Mode.APPEND.spec(), null), ErrorCode.NOT_SUPPORTED, "zorder");
    }

    @Test
    void aRepeatedKeyIsNamed() {
        Pipeline pipeline = start(Mode.KEYED, null);

        assertRefused(
                () -> pipeline.flush(List.of(plus(row(7, "a"), row(7, "b")))), ErrorCode.INVALID_VALUE, "(id) = (7)");
    }

    private static void assertRefused(ThrowingCallable action, ErrorCode code, String reason) {
        assertThatThrownBy(action)
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(code))
                .hasMessageContainingAll("\"target\"", reason);
    }
}
