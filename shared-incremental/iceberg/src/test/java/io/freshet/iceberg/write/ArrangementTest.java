package io.freshet.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrangementTest {
    private static final Schema EVERYTHING = Schema.of(
            new Field("flag", Type.BOOLEAN),
            new Field("small", Type.SMALLINT),
            new Field("i", Type.INTEGER),
            new Field("l", Type.BIGINT),
            new Field("r", Type.REAL),
            new Field("f", Type.DOUBLE),
            new Field("short", Type.decimal(9, 2)),
            new Field("wide", Type.decimal(30, 4)),
            new Field("s", Type.VARCHAR),
            new Field("b", Type.VARBINARY),
            new Field("d", Type.DATE),
            new Field("t", Type.TIME),
            new Field("ts", Type.TIMESTAMP),
            new Field("tz", Type.TIMESTAMPTZ),
            new Field("place", Type.struct(List.of(new Field("zip", Type.INTEGER), new Field("city", Type.VARCHAR)))));
    private static final Schema PAIRS = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));

    @TempDir
    Path home;

    private final MemoryBudget budget = new MemoryBudget(1 << 20);
    private Lake lake;
    private long peakBytes;

    @BeforeEach
    void open() {
        lake = Lake.open(CatalogSpec.embedded(home));
    }

    @AfterEach
    void close() {
        lake.close();
        assertThat(budget.used()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "flag, small, i, l, r, f, short, wide, s, b, d, t, ts, tz",
                "year(d), month(ts), day(tz), place.city",
                "month(d), hour(ts), year(tz)",
                "day(d), day(ts), hour(tz)",
                "bucket(small, 7), bucket(i, 1000), bucket(l, 16), bucket(short, 99), bucket(wide, 99), bucket(s, 99), bucket(b, 99), bucket(d, 99), bucket(t, 99), bucket(ts, 99), bucket(tz, 99)",
                "truncate(small, 7), truncate(i, 1000), truncate(l, 16), truncate(short, 50), truncate(wide, 7), truncate(s, 3), truncate(b, 2)"
            })
    void partitionValuesAreThoseOfIcebergsTransforms(String partitioning) {
        Table table = create(EVERYTHING, partitioning, "");
        List<List<Object>> rows = RandomRows.of(EVERYTHING, 60, 20, new Random(1));

        append(table, EVERYTHING, rows);

        assertThat(LayoutCheck.checkFiles(table))
                .map(DataFile::partition)
                .map(table.spec()::partitionToPath)
                .doesNotHaveDuplicates();
        assertThat(GenericRows.read(table, EVERYTHING)).containsExactlyInAnyOrderElementsOf(rows);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "flag DESC, r",
                "f DESC NULLS FIRST",
                "s NULLS LAST, wide DESC",
                "b DESC, tz",
                "place.city, short"
            })
    void filesAreSortedAsIcebergCompares(String order) {
        Table table = create(EVERYTHING, "", order);
        List<List<Object>> rows = RandomRows.of(EVERYTHING, 600, 400, new Random(2));

        append(table, EVERYTHING, rows);

        assertThat(LayoutCheck.checkFiles(table))
                .map(DataFile::sortOrderId)
                .containsExactly(table.sortOrder().orderId());
        assertThat(GenericRows.read(table, EVERYTHING)).containsExactlyInAnyOrderElementsOf(rows);
    }

    @Test
    void rowsFarBeyondTheMemoryLimitStillMakeOneSortedFileAPartition() {
        Table table = create(PAIRS, "bucket(id, 20)", "name DESC");
        List<List<Object>> rows = new Random(3)
                .longs(30_000)
                .mapToObj(id -> List.<Object>of(id, "n" + id % 999))
                .toList();

        append(table, PAIRS, rows);

        assertThat(peakBytes).isBetween(1L, 32L << 10);
        assertThat(LayoutCheck.checkFiles(table)).hasSize(20).allMatch(file -> file.sortOrderId() == 1);
        assertThat(GenericRows.read(table, PAIRS).size()).isEqualTo(rows.size());
        assertThat(Set.copyOf(GenericRows.read(table, PAIRS))).isEqualTo(Set.copyOf(rows));
    }

    @Test
    void scansFindTimesAtTheEdgesOfDaysBefore1970() {
        Schema times = Schema.of(new Field("ts", Type.TIMESTAMP));
        Table table = create(times, "day(ts)", "");
        LocalDateTime midnight = LocalDateTime.of(1969, 12, 31, 0, 0);
        append(
                table,
                times,
                LongStream.of(-1, 0, 1, 999_999, 86_399_999_999L, 86_400_000_000L)
                        .mapToObj(micros -> List.<Object>of(midnight.plusNanos(1000 * micros)))
                        .toList());

        LayoutCheck.checkPruning(table, "ts");
        assertThat(table.newScan().planFiles())
                .map(task -> task.file().recordCount())
                .containsExactlyInAnyOrder(1L, 4L, 1L);
    }

    @Test
    void oddValuesMakePartitionsOfTheirOwn() {
        Schema odd = Schema.of(new Field("f", Type.DOUBLE), new Field("s", Type.VARCHAR));
        Table table = create(odd, "f, s", "");
        List<List<Object>> rows = new ArrayList<>();
        Stream.of(0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY).forEach(number -> rows.add(List.of(number, "")));
        Stream.of(null, "null", "../a b/%41+#?:", "語".repeat(300)).forEach(text -> rows.add(Arrays.asList(1.0, text)));

        append(table, odd, rows);

        assertThat(LayoutCheck.checkFiles(table)).hasSize(rows.size());
        assertThat(GenericRows.read(table, odd)).containsExactlyInAnyOrderElementsOf(rows);
        LayoutCheck.checkPruning(table, "s");
    }

    @Test
    void anotherEnginesLayoutMayUseTransformsAndColumnsThatTheRowsLack() {
        Table table = lake.create(TableIdentifier.of("test", "rows"), PAIRS, null, 3, Map.of());
        table.updateSchema()
                .addColumn("region", Types.StringType.get(), Literal.of("eu"))
                .addColumn("zone", Types.IntegerType.get())
                .commit();
        table.updateSpec().addField("region").addField("zone").commit();
        table.replaceSortOrder().desc(Expressions.bucket("id", 5)).asc("name").commit();

        append(table, PAIRS, RandomRows.of(PAIRS, 50, 50, new Random(4)));

        assertThat(LayoutCheck.checkFiles(table)).singleElement().satisfies(file -> {
            assertThat(file.location()).contains("/region=eu/zone=null/");
            assertThat(file.sortOrderId()).isEqualTo(1);
        });
    }

    @Test
    void aTruncatedDecimalThatLeavesItsTypeIsRefused() {
        Schema amounts = Schema.of(new Field("amount", Type.decimal(2, 0)));
        Table table = create(amounts, "truncate(amount, 10)", "");

        assertThatThrownBy(() -> append(table, amounts, List.of(List.of(new BigDecimal(-99)))))
                .hasMessageContainingAll("amount", "-100", "does not fit");
    }

    private Table create(Schema columns, String partitioning, String order) {
        return lake.create(
                TableIdentifier.of("test", "rows"),
                columns,
                null,
                LayoutCheck.layout(columns, 2, partitioning, order),
                Map.of());
    }

    private void append(Table table, Schema columns, List<List<Object>> rows) {
        WriteTarget target = WriteTarget.of(table);
        RollingWriter files = new RollingWriter(target, columns, Long.MAX_VALUE, number -> number + ".parquet");
        Arrangement.Room room = new Arrangement.Room(new Scratch(budget, home), 16 << 10);
        try (files;
                Arrangement arranged = Arrangement.of(target, columns, room, files::write)) {
            for (List<List<Object>> batch : Lists.partition(rows, 50)) {
                arranged.add(JavaValues.inserts(columns.types(), Lists.transform(batch, GenericRows::unwrap)));
                peakBytes = Math.max(peakBytes, budget.used());
            }
            arranged.drain();
            files.finishFile();
        }
        var append = table.newFastAppend();
        files.files().forEach(file -> append.appendFile(file.toDataFile(table)));
        append.commit();
    }
}
