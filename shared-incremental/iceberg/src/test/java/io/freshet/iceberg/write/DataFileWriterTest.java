package io.freshet.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.IcebergTypes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataFileWriterTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));
    private static final Type POINT = Type.struct(List.of(
            new Field("x", Type.DOUBLE), new Field("tags", Type.array(Type.VARCHAR)), new Field("gap", Type.INTERVAL)));
    private static final List<Type> TYPES = List.of(
            Type.BOOLEAN,
            Type.TINYINT,
            Type.SMALLINT,
            Type.INTEGER,
            Type.BIGINT,
            Type.REAL,
            Type.DOUBLE,
            Type.decimal(1, 0),
            Type.decimal(9, 2),
            Type.decimal(18, 4),
            Type.decimal(19, 0),
            Type.decimal(38, 10),
            Type.VARCHAR,
            Type.VARBINARY,
            Type.DATE,
            Type.TIME,
            Type.TIMESTAMP,
            Type.TIMESTAMPTZ,
            Type.INTERVAL,
            Type.array(Type.array(Type.BOOLEAN)),
            Type.map(Type.BIGINT, Type.array(Type.REAL)),
            POINT,
            Type.array(POINT));
    private static final Schema EVERYTHING = new Schema(IntStream.range(0, TYPES.size())
            .mapToObj(i -> new Field("column " + i, TYPES.get(i)))
            .toList());

    @TempDir
    Path home;

    private Lake lake;

    @BeforeEach
    void open() {
        lake = Lake.open(CatalogSpec.embedded(home));
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "9, 1000", "700, 1", "1500, 40", "1500, 1000000"})
    void everyTypeIsStoredAsIcebergsOwnWriterStoresIt(int count, int distinct) throws Exception {
        Table table = create(EVERYTHING, Map.of());
        List<List<Object>> rows = RandomRows.of(EVERYTHING, count, distinct, new Random(count));
        DataFile ours = GenericRows.append(table, EVERYTHING, rows).toDataFile(table);
        assertThat(GenericRows.read(table, EVERYTHING)).isEqualTo(rows);
        assertThat(ours.fileSizeInBytes())
                .isEqualTo(table.io().newInputFile(ours.location()).getLength());

        DataFile theirs = copyWithIceberg(table);
        assertThat(ours.recordCount()).isEqualTo(count);
        assertThat(ours.lowerBounds()).isEqualTo(theirs.lowerBounds());
        assertThat(ours.upperBounds()).isEqualTo(theirs.upperBounds());
        assertThat(ours.nanValueCounts()).isEqualTo(theirs.nanValueCounts());
        // Iceberg's writer overlooks a floating-point member of a NULL struct, though IS NULL is true of it.
        int point = TYPES.indexOf(POINT);
        int x = table.schema().findField("column " + point + ".x").fieldId();
        Map<Integer, Long> values = new HashMap<>(theirs.valueCounts());
        Map<Integer, Long> nulls = new HashMap<>(theirs.nullValueCounts());
        values.put(x, (long) count);
        nulls.merge(x, rows.stream().filter(row -> row.get(point) == null).count(), Long::sum);
        assertThat(ours.valueCounts()).isEqualTo(values);
        assertThat(ours.nullValueCounts()).isEqualTo(nulls);
        assertDuckDbSeesTheSameRows(ours, theirs);
    }

    @Test
    void aColumnThatOutgrowsItsDictionaryGoesOnInPlainPagesAndNewRowGroups() throws Exception {
        Table table = create(PAIRS, Map.of("write.parquet.row-group-size-bytes", "1500000"));
        Random random = new Random(1);
        List<List<Object>> rows = new ArrayList<>(RandomRows.of(PAIRS, 40_000, 300, random));
        rows.addAll(Collections.nCopies(40_000, Arrays.asList(null, null)));
        rows.addAll(RandomRows.of(PAIRS, 90_000, Integer.MAX_VALUE, random));
        DataFile ours = GenericRows.append(table, PAIRS, rows).toDataFile(table);
        assertThat(ours.splitOffsets()).hasSizeGreaterThan(1);
        assertThat(GenericRows.read(table, PAIRS).equals(rows)).isTrue();
        assertDuckDbSeesTheSameRows(ours, copyWithIceberg(table));
    }

    @Test
    void columnsBindByNameAndTheOthersReadAsNull() {
        Table table = create(PAIRS, Map.of());
        table.updateSchema().addColumn("note", Types.StringType.get()).commit();
        GenericRows.append(table, PAIRS.select(List.of(1, 0)), List.of(List.of("a", 1L)));
        assertThat(GenericRows.read(table, IcebergTypes.fromIceberg(table.schema())))
                .containsExactly(Arrays.asList(1L, "a", null));
    }

    @Test
    void uuidAndFixedColumnsTakeBytesOfTheirLength() {
        Table table = create(PAIRS, Map.of());
        table.updateSchema()
                .addColumn("uuid", Types.UUIDType.get())
                .addColumn("code", Types.FixedType.ofLength(2))
                .commit();
        Schema schema = Schema.of(new Field("uuid", Type.VARBINARY), new Field("code", Type.VARBINARY));
        ByteBuffer uuid = ByteBuffer.allocate(16).putLong(-5).putLong(7).flip();
        ByteBuffer code = ByteBuffer.wrap(new byte[] {-1, 2});
        GenericRows.append(table, schema, List.of(List.of(uuid, code)));
        Record row = GenericRows.records(table).get(0);
        assertThat(row.getField("uuid")).isEqualTo(new UUID(-5, 7));
        assertThat(row.getField("code")).isEqualTo(code.array());
        assertThatThrownBy(() -> GenericRows.stage(table, schema, List.of(List.of(code, code))))
                .hasMessage("column \"uuid\" holds exactly 16 bytes, but a value has 2");
    }

    @Test
    void whatTheTableCannotHoldIsRefusedByName() {
        Table table = lake.create(TableIdentifier.of("test", "keyed"), PAIRS, List.of(0), 2, Map.of());
        assertThatThrownBy(() -> GenericRows.stage(table, PAIRS, List.of(Arrays.asList(null, "a"))))
                .hasMessageContaining("null value in column \"id\"");
        assertThatThrownBy(() -> GenericRows.stage(table, PAIRS.select(List.of(1)), List.of()))
                .hasMessageContaining("requires column \"id\"");
        assertThatThrownBy(() -> GenericRows.stage(table, Schema.of(new Field("id", Type.DATE)), List.of()))
                .hasMessageContaining("column \"id\" is DATE, but long");
    }

    @Test
    void aTargetWorksAfterSerializationAndAnAbortLeavesNoFile() throws Exception {
        Table table = create(PAIRS, Map.of("write.parquet.row-group-size-bytes", "1"));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(WriteTarget.of(table));
        }
        WriteTarget target =
                (WriteTarget) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        String location = target.newDataLocation("abandoned.parquet");
        DataFileWriter writer = new DataFileWriter(target, PAIRS, location);
        writer.write(
                JavaValues.inserts(PAIRS.types(), List.of(List.of(1L, "a"))).columns(), 1);
        assertThat(writer.rows()).isEqualTo(1);
        assertThat(writer.bytes()).isPositive();
        writer.abort();
        assertThat(table.io().newInputFile(location).exists()).isFalse();
    }

    private Table create(Schema schema, Map<String, String> properties) {
        return lake.create(TableIdentifier.of("test", "rows"), schema, null, 2, properties);
    }

    private static DataFile copyWithIceberg(Table table) throws IOException {
        DataWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                .dataFileFormat(FileFormat.PARQUET)
                .build()
                .newDataWriter(
                        EncryptedFiles.plainAsEncryptedOutput(table.io()
                                .newOutputFile(table.locationProvider().newDataLocation("copy.parquet"))),
                        table.spec(),
                        null);
        try (writer) {
            writer.write(GenericRows.records(table));
        }
        return writer.toDataFile();
    }

    private static void assertDuckDbSeesTheSameRows(DataFile ours, DataFile theirs) throws SQLException {
        String rows = "SELECT * FROM read_parquet(?, file_row_number = true)";
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                var query = duck.prepareStatement("SELECT count(*) FROM (%s INTERSECT %s)".formatted(rows, rows))) {
            query.setString(1, ours.location().replaceFirst("^file:", ""));
            query.setString(2, theirs.location().replaceFirst("^file:", ""));
            ResultSet shared = query.executeQuery();
            assertThat(shared.next()).isTrue();
            assertThat(shared.getLong(1)).isEqualTo(theirs.recordCount());
        }
    }
}
