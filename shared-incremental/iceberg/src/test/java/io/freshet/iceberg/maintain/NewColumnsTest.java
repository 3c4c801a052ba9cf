package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Streams;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NewColumnsTest extends TableFixture {
    private static final Schema WIDER =
            Schema.of(new Field("id", Type.BIGINT), new Field("note", Type.VARCHAR), new Field("name", Type.VARCHAR));

    @BeforeEach
    void create() {
        createTable(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"KEYED", "KEYLESS"})
    void theIndexFindsOldRowsAfterAColumnIsGained(Mode mode) {
        Pipeline before = start(mode, null);
        before.flush(List.of(plus(row(1, "a"), row(2, null), row(3, "c"), row(4, "d"))));
        Pipeline.Saved saved = before.record(List.of(plus(row(5, "staged"), row(6, "staged"))));

        Pipeline after = start(spec(mode, WIDER), 2, saved);
        assertThat(after.maintained().ready()).isTrue();
        saved = after.flush(List.of(
                wide(1L, null, "a").negate(),
                wide(1L, "new", "a"),
                wide(2L, null, null).negate(),
                wide(5L, null, "staged").negate()));
        other.table().refresh();
        new OtherEngine(other.table(), Schema.of(WIDER.field(0), WIDER.field(2), WIDER.field(1))).compact();
        start(spec(mode, WIDER), 3, saved).flush(List.of(wide(3L, null, "c").negate()));

        assertThat(GenericNotes.of(other)).containsExactlyInAnyOrder("1 a new", "4 d null", "6 staged null");
    }

    @Test
    void theKeyFindsOldRowsAfterAColumnIsLost() {
        Pipeline before = start(spec(Mode.KEYED, WIDER), 2, null);
        before.flush(List.of(wide(1L, "x", "a"), wide(2L, "x", "b"), wide(3L, "x", "c")));
        Pipeline.Saved saved = before.record(List.of(wide(4L, "x", "staged"), wide(5L, "x", "staged")));
        other.table().refresh();
        other.table().updateSchema().deleteColumn("note").commit();

        saved = start(Mode.KEYED, saved)
                .flush(List.of(plus(row(1, "a"), row(4, "staged")).negate(), plus(row(1, "new"))));
        other.table().refresh();
        other.compact();
        start(Mode.KEYED, saved).flush(List.of(plus(row(2, "b")).negate()));

        assertThat(other.rows()).containsExactlyInAnyOrder(row(1, "new"), row(3, "c"), row(5, "staged"));
    }

    @Test
    void anAdoptedTableGainsTheColumnAndKeepsTheRowsThatAreStillRight() {
        start(Mode.KEYED, null).flush(List.of(plus(row(1, "a"), row(2, "b"))));

        start(spec(Mode.KEYED, WIDER), 2, null).flush(List.of(wide(1L, null, "a"), wide(2L, "new", "b")));

        assertThat(GenericNotes.of(other)).containsExactlyInAnyOrder("1 a null", "2 b new");
        assertThat(head().summary()).containsEntry("added-records", "1");
    }

    @Test
    void aColumnThatAnotherEngineDroppedIsNotPutBackEmpty() {
        Pipeline.Saved saved = start(Mode.KEYED, null).flush(List.of(plus(row(1, "a"))));
        other.table().refresh();
        other.table().updateSchema().deleteColumn("name").commit();

        assertThatThrownBy(() -> start(spec(Mode.KEYED, WIDER), 2, saved))
                .hasMessageContaining("column \"name\" does not exist");
    }

    @Test
    void whatDoesNotFitIsRefusedAndTheTableIsLeftAlone() {
        Schema otherCase = Schema.of(WIDER.field(0), WIDER.field(1), new Field("Name", Type.VARCHAR));
        Schema otherType = Schema.of(WIDER.field(0), WIDER.field(1), new Field("name", Type.DATE));
        Pipeline.Saved saved = start(Mode.KEYED, null).flush(List.of(plus(row(1, "a"))));

        assertThatThrownBy(() -> start(spec(Mode.KEYED, otherCase), 2, null)).hasMessageContaining("only in case");
        assertThatThrownBy(() -> start(spec(Mode.KEYED, otherType), 2, null)).hasMessageContaining("is DATE, but");
        assertThatThrownBy(() -> start(spec(Mode.KEYED, Schema.of(WIDER.field(0), WIDER.field(1))), 2, saved))
                .hasMessageContaining("not lose one");
        assertThat(lake.load(NAME).orElseThrow().schema().columns()).hasSize(2);
    }

    private static WriteSpec spec(Mode mode, Schema schema) {
        return new WriteSpec("target", "default", "sink", schema, mode.spec().key(), false, false);
    }

    private static Delta wide(Object... values) {
        return JavaValues.inserts(WIDER.types(), List.of(Arrays.asList(values)));
    }

    /** The rows as Iceberg's own reader sees them. */
    private static final class GenericNotes {
        static List<String> of(OtherEngine engine) {
            engine.table().refresh();
            return Streams.stream(IcebergGenerics.read(engine.table()).build())
                    .map(row -> row.getField("id") + " " + row.getField("name") + " " + row.getField("note"))
                    .toList();
        }
    }
}
