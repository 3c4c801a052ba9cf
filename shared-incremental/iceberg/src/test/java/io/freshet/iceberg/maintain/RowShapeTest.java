package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.write.GenericRows;
import io.freshet.iceberg.write.RandomRows;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class RowShapeTest extends TableFixture {
    @Test
    void rowsOfEveryTypeAreFoundAgainAfterACompactionAndAnAdoption() {
        List<Type> types = List.of(
                Type.BOOLEAN,
                Type.TINYINT,
                Type.SMALLINT,
                Type.INTEGER,
                Type.BIGINT,
                Type.REAL,
                Type.DOUBLE,
                Type.decimal(12, 2),
                Type.decimal(38, 10),
                Type.VARCHAR,
                Type.DATE,
                Type.TIME,
                Type.TIMESTAMP,
                Type.TIMESTAMPTZ,
                Type.INTERVAL,
                Type.array(Type.DOUBLE),
                Type.map(Type.BIGINT, Type.VARCHAR),
                Type.struct(List.of(new Field("gap", Type.INTERVAL), new Field("x", Type.REAL))));
        Schema schema = new Schema(IntStream.range(0, types.size())
                .mapToObj(column -> new Field("c" + column, types.get(column)))
                .toList());
        other = new OtherEngine(lake.create(NAME, schema, null, 2, Map.of()), schema);
        WriteSpec spec = new WriteSpec("target", "default", "sink", schema, null, false, false);
        List<List<Object>> rows = RandomRows.of(schema, 200, 120, new Random(1));
        List<List<Object>> kept = rows.subList(50, 200);
        Pipeline pipeline = start(spec, 2, null);
        pipeline.flush(List.of(JavaValues.inserts(types, rows)));

        other.compact();
        pipeline.flush(List.of(JavaValues.inserts(types, rows.subList(0, 50)).negate()));
        Snapshot before = head();
        start(spec, 3, null).flush(List.of(JavaValues.inserts(types, kept)));

        assertThat(other.rows()).containsExactlyInAnyOrderElementsOf(kept);
        assertThat(head()).isEqualTo(before);
    }

    @Test
    void aRowWithMoreCopiesThanABatchHoldsIsCountedExactly() {
        createTable(3);
        Pipeline pipeline = start(Mode.KEYLESS, null);
        List<Column> row = plus(row(1, "a")).columns();
        pipeline.flush(List.of(new Delta(1, row, new long[] {10_000})));

        other.compact();
        pipeline.flush(List.of(new Delta(1, row, new long[] {-9_997})));

        assertThat(other.rows()).containsExactly(row(1, "a"), row(1, "a"), row(1, "a"));
    }

    @Test
    void theOneRowOfAnEmptyKeyIsReplaced() {
        createTable(2);
        Pipeline pipeline =
                start(new WriteSpec("target", "default", "total", SCHEMA, List.of(), false, false), 2, null);
        pipeline.flush(List.of(plus(row(1, "a"))));

        pipeline.flush(List.of(plus(row(2, "b")), minus(row(1, "a"))));

        assertThat(other.rows()).containsExactly(row(2, "b"));
    }

    @Test
    void aColumnThatAnotherEngineAddsIsLeftNull() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.flush(List.of(plus(row(1, "a"))));
        other.table().refresh();
        other.table().updateSchema().addColumn("note", Types.StringType.get()).commit();

        pipeline.flush(List.of(plus(row(2, "b"))));

        assertThat(other.rows()).containsExactlyInAnyOrder(row(1, "a"), row(2, "b"));
        assertThat(GenericRows.records(other.table())).allMatch(record -> record.getField("note") == null);
    }
}
