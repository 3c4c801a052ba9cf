package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AdoptionTest extends TableFixture {
    @BeforeEach
    void create() {
        createTable(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"KEYED", "KEYLESS", "APPEND"})
    void aRecreatedSinkWritesOnlyTheDifference(Mode mode) {
        start(mode, null).flush(List.of(plus(row(1, "same"), row(2, "old"), row(3, "gone"))));
        other.compact();
        other.expireAllButNewest();

        start(mode, null).flush(List.of(plus(row(1, "same"), row(2, "new"))));

        assertThat(other.rows()).containsExactlyInAnyOrder(row(1, "same"), row(2, "new"));
        assertThat(head().summary()).containsEntry("added-records", "1");
    }

    @Test
    void aBackfillThatEndsWhereTheTableIsCommitsNothing() {
        start(Mode.KEYED, null).flush(List.of(plus(row(1, "final"))));
        Snapshot before = head();

        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.step(List.of(plus(row(1, "final"))), false, false);
        pipeline.step(List.of(minus(row(1, "final")), plus(row(1, "partial"))), false, true);
        pipeline.maintained().recorded(pipeline.checkpoint().record());
        assertThat(pipeline.runTask(Pipeline.PUBLISH)).isFalse();
        pipeline.flush(List.of(minus(row(1, "partial")), plus(row(1, "final"))));

        assertThat(head()).isEqualTo(before);
        assertThat(pipeline.maintained().publishedEpoch()).isEqualTo(pipeline.epoch());
    }

    @Test
    void foreignRowsStayUntilTheirKeyIsWritten() {
        other.insert(List.of(row(1, "a"), row(1, "b"), row(2, "c"), row(3, "d"), row(3, "e"), row(4, "f")));
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.flush(List.of(plus(row(1, "ours"))));
        assertThat(other.rows()).hasSize(5).contains(row(1, "ours"));

        other.compact();
        pipeline.flush(List.of(plus(row(2, "ours"), row(3, "e"))));
        assertThat(other.rows()).containsExactlyInAnyOrder(row(1, "ours"), row(2, "ours"), row(3, "e"), row(4, "f"));

        start(Mode.KEYED, null).flush(List.of(plus(row(5, "later"))));
        assertThat(other.rows()).hasSize(5).contains(row(4, "f"), row(5, "later"));
    }

    @Test
    void rowsThatAnotherWriterAddedAfterUsAreNotDeleted() {
        start(Mode.KEYLESS, null).flush(List.of(plus(row(1, "ours"))));
        other.insert(List.of(row(2, "theirs")));
        other.compact();
        other.expireAllButNewest();

        start(Mode.KEYLESS, null).flush(List.of(plus(row(1, "ours"), row(3, "new"))));

        assertThat(other.rows()).containsExactlyInAnyOrder(row(1, "ours"), row(2, "theirs"), row(3, "new"));
    }

    @Test
    void aHistoryAppendsEvenRowsThatTheTableHas() {
        start(Mode.HISTORY, null).flush(List.of(plus(row(1, "a"), row(2, "b"))));
        Pipeline pipeline = start(Mode.HISTORY, null);
        pipeline.flush(List.of(plus(row(1, "a"))));

        assertThat(other.rows()).containsExactlyInAnyOrder(row(1, "a"), row(1, "a"), row(2, "b"));
        assertThat(pipeline.maintained().partitionKey()).isEmpty();
    }

    @Test
    void anAppendOnlyTableGivesUpItsIndexOnceAdopted() {
        start(Mode.APPEND, null).flush(List.of(plus(row(1, "a"), row(2, "b"))));
        Pipeline.Saved saved = start(Mode.APPEND, null).flush(List.of(plus(row(1, "a"))));

        Pipeline resumed = start(Mode.APPEND, saved);

        assertThat(resumed.maintained().partitionKey()).isEmpty();
        resumed.flush(List.of(plus(row(1, "a"))));
        assertThat(other.rows()).containsExactly(row(1, "a"), row(1, "a"));
    }
}
