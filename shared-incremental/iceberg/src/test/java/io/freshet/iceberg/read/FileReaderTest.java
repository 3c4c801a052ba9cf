package io.freshet.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.write.GenericRows;
import io.freshet.iceberg.write.RandomRows;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FileReaderTest {
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "things");
    private static final Type NESTED = Type.struct(List.of(
            new Field("gap", Type.INTERVAL),
            new Field("tags", Type.array(Type.VARCHAR)),
            new Field("size", Type.DOUBLE)));
    private static final Schema EVERYTHING = new Schema(Stream.of(
                    Type.BOOLEAN,
                    Type.TINYINT,
                    Type.SMALLINT,
                    Type.INTEGER,
                    Type.BIGINT,
                    Type.REAL,
                    Type.DOUBLE,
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
                    NESTED,
                    Type.array(NESTED),
                    Type.array(Type.array(Type.BOOLEAN)),
                    Type.map(Type.BIGINT, Type.array(Type.REAL)))
            .map(type -> new Field(type.toString(), type))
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
    @CsvSource({"zstd, 1000000", "snappy, 30", "gzip, 1", "uncompressed, 300"})
    void everyTypeComesBackFromOurFilesAndFromIcebergs(String codec, int distinct) {
        Table table = lake.create(
                NAME,
                EVERYTHING,
                null,
                2,
                Map.of(
                        TableProperties.PARQUET_COMPRESSION, codec,
                        TableProperties.PARQUET_PAGE_ROW_LIMIT, "100",
                        TableProperties.PARQUET_DICT_SIZE_BYTES, "1500",
                        TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "120000"));
        Random random = new Random(distinct);
        List<List<Object>> rows = RandomRows.of(EVERYTHING, 1200, distinct, random);
        GenericRows.append(table, EVERYTHING, rows);
        assertReadsAnyRows(table, EVERYTHING, rows, random);
        new OtherEngine(table).compact();
        assertReadsAnyRows(table, EVERYTHING, rows, random);
    }

    @ParameterizedTest
    @EnumSource
    void aFileOfAnotherLineageIsReadByItsNameMapping(WriterVersion version) throws IOException {
        Schema schema = Schema.of(
                new Field("count", Type.BIGINT),
                new Field("flag", Type.BOOLEAN),
                new Field("word", Type.VARCHAR),
                new Field("price", Type.decimal(10, 2)),
                new Field("hive", Type.TIMESTAMPTZ),
                new Field("millis", Type.TIMESTAMPTZ),
                new Field("ratio", Type.DOUBLE),
                new Field("list", Type.array(Type.INTEGER)));
        MessageType stored = MessageTypeParser.parseMessageType("""
                message m {
                  optional group list (LIST) { repeated int32 element; }
                  required int32 count (UINT_32); optional boolean flag; optional binary word (UTF8);
                  required binary price (DECIMAL(7,2)); required int96 hive; required int64 millis (TIMESTAMP_MILLIS);
                  required float ratio;
                }""");
        Path file = home.resolve("old.parquet");
        List<List<Object>> rows = new ArrayList<>();
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(stored)
                .withWriterVersion(version)
                .withDictionaryEncoding(false)
                .withByteStreamSplitEncoding(true)
                .withPageRowCountLimit(700)
                .build()) {
            for (int i = 0; i < 5000; i++) {
                BigDecimal price = BigDecimal.valueOf(1000 - i, 2);
                Group row = new SimpleGroup(stored)
                        .append("count", -i)
                        .append(
                                "price",
                                org.apache.parquet.io.api.Binary.fromConstantByteArray(
                                        price.unscaledValue().toByteArray()))
                        .append("hive", new NanoTime(2_440_588 - i, 5000))
                        .append("millis", (long) i)
                        .append("ratio", i / 4f);
                boolean full = i % 3 > 0;
                if (full) {
                    row.append("flag", i % 2 == 0)
                            .append("word", "word " + i)
                            .addGroup("list")
                            .append("element", i)
                            .append("element", 1);
                }
                writer.write(row);
                rows.add(Arrays.asList(
                        Integer.toUnsignedLong(-i),
                        full ? i % 2 == 0 : null,
                        full ? "word " + i : null,
                        price,
                        Instant.ofEpochSecond(-86_400L * i, 5000),
                        Instant.ofEpochMilli(i),
                        i / 4.0,
                        full ? List.of((long) i, 1L) : null));
            }
        }
        Table table = lake.create(NAME, schema, null, 2, Map.of());
        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        table.newAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath(file.toString())
                        .withFileSizeInBytes(Files.size(file))
                        .withRecordCount(rows.size())
                        .build())
                .commit();
        assertReadsAnyRows(table, schema, rows, new Random(1));
    }

    @Test
    void oldFilesFollowRenamedWidenedAndAddedColumns() {
        Type box = Type.struct(List.of(new Field("gone", Type.INTEGER)));
        Schema old = Schema.of(new Field("a", Type.INTEGER), new Field("b", Type.decimal(5, 1)), new Field("box", box));
        Table table = lake.create(NAME, old, null, 3, Map.of());
        GenericRows.append(
                table, old, List.of(List.of(1L, new BigDecimal("-2.5"), List.of(3L)), Arrays.asList(4L, null, null)));
        table.updateSchema()
                .renameColumn("a", "renamed")
                .updateColumn("a", Types.LongType.get())
                .updateColumn("b", Types.DecimalType.of(30, 1))
                .deleteColumn("box.gone")
                .addColumn("box", "label", Types.StringType.get(), Literal.of("none"))
                .commit();
        table.updateSchema()
                .addColumn("a", Types.IntegerType.get())
                .addColumn("day", Types.DateType.get(), Literal.of(1))
                .commit();
        LocalDate day = LocalDate.ofEpochDay(1);
        assertThat(Follower.scan(table, IcebergTypes.fromIceberg(table.schema())))
                .containsExactly(
                        Arrays.asList(1L, new BigDecimal("-2.5"), List.of("none"), null, day),
                        Arrays.asList(4L, null, null, null, day));
        assertThatThrownBy(() -> Follower.scan(table, old))
                .hasMessageContaining("column \"b\" is DECIMAL(5,1), but decimal(30, 1)");
    }

    @Test
    void aColumnThatIsOnlyInThePartitionIsReadFromThere() {
        Schema schema = Schema.of(new Field("id", Type.BIGINT), new Field("region", Type.VARCHAR));
        Table table = lake.create(NAME, schema, null, 2, Map.of());
        StagedFile file = GenericRows.stage(table, schema.select(List.of(0)), List.of(List.of(1L)));
        table.updateSpec().addField("region").commit();
        table.newAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath(file.location())
                        .withFileSizeInBytes(file.bytes())
                        .withRecordCount(1)
                        .withPartitionPath("region=north")
                        .build())
                .commit();
        assertThat(Follower.scan(table, schema)).containsExactly(List.of(1L, "north"));
        assertThat(Follower.scan(table, schema.select(List.of(1)))).containsExactly(List.of("north"));
        assertThat(Follower.scan(table, Schema.of())).containsExactly(List.of());
    }

    @Test
    void uuidsAndFixedValuesAreBytes() {
        lake.create(TableIdentifier.of("shop", "first"), EVERYTHING, null, 2, Map.of());
        Table table = lake.catalog()
                .createTable(
                        NAME,
                        new org.apache.iceberg.Schema(
                                NestedField.required(1, "id", Types.UUIDType.get()),
                                NestedField.optional(2, "code", Types.FixedType.ofLength(2))),
                        PartitionSpec.unpartitioned());
        new OtherEngine(table).append(List.of(List.of(new UUID(1, 2), new byte[] {3, 4})));
        assertThat(Follower.scan(table, IcebergTypes.fromIceberg(table.schema())))
                .containsExactly(List.of(
                        ByteBuffer.allocate(16).putLong(1).putLong(2).flip(), ByteBuffer.wrap(new byte[] {3, 4})));
    }

    @Test
    void whatCannotBeReadIsRefusedByName() throws IOException {
        Schema schema = Schema.of(new Field("small", Type.TINYINT));
        Table table = lake.create(NAME, schema, null, 2, Map.of());
        OtherEngine other = new OtherEngine(table);
        DataFile parquet = other.append(List.of(List.of(128))).get(0);
        assertThatThrownBy(() -> Follower.scan(table, schema))
                .hasMessageContainingAll(parquet.location(), "\"small\" holds 128");

        Files.writeString(Path.of(parquet.location().replaceFirst("file:", "")), "no longer a Parquet file");
        assertThatThrownBy(() -> Follower.scan(table, schema))
                .hasMessageContainingAll(parquet.location(), "not a Parquet file");

        Record row = OtherEngine.record(table.schema(), List.of(1));
        DataFile avro = other.write(List.of(row), FileFormat.AVRO).get(0);
        table.newAppend().appendFile(avro).commit();
        assertThatThrownBy(() -> Follower.scan(table, schema)).hasMessageContainingAll(avro.location(), "AVRO");
    }

    private static void assertReadsAnyRows(Table table, Schema schema, List<List<Object>> rows, Random random) {
        LiveFile file = Iterables.getOnlyElement(
                ImageFiles.of(table, TableImage.of(table)).all());
        for (int oneIn : new int[] {1, 3, 400}) {
            long[] chosen = LongStream.range(0, rows.size())
                    .filter(row -> random.nextInt(oneIn) == 0)
                    .toArray();
            List<Delta> read = new FileReader(table)
                    .read(file, BoundColumn.bind(schema, table), Positions.of(chosen))
                    .toList();
            assertThat(Follower.rowsOf(schema, read))
                    .isEqualTo(Arrays.stream(chosen)
                            .mapToObj(row -> rows.get((int) row))
                            .toList());
        }
    }
}
