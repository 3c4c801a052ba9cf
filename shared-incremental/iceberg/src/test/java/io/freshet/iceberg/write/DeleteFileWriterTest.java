package io.freshet.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.StagedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteFileWriterTest {
    private static final Schema IDS = Schema.of(new Field("id", Type.BIGINT));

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
    @ValueSource(ints = {2, 3})
    void laterDeletesTakeInAndReplaceEarlierOnes(int version) {
        Table table = create(version);
        String first = GenericRows.append(table, IDS, ids(0, 10_000)).location();
        StagedFile second = GenericRows.stage(table, IDS, ids(10_000, 10_004));
        delete(
                table,
                table.newRowDelta(),
                Map.of(first, Positions.range(2, 9_999), second.location(), Positions.of(0, 3)),
                second.toDataFile(table));
        List<DeleteFile> written = delete(
                table, table.newRowDelta(), Map.of(first, Positions.of(0, 5), second.location(), Positions.NONE));

        assertThat(GenericRows.read(table, IDS))
                .containsExactlyInAnyOrder(List.of(1L), List.of(9_999L), List.of(10_001L), List.of(10_002L));
        assertThat(written)
                .extracting(DeleteFile::format)
                .containsExactly(version == 2 ? FileFormat.PARQUET : FileFormat.PUFFIN);
        assertThat(table.currentSnapshot().summary())
                .containsEntry("total-delete-files", "2")
                .containsEntry("total-position-deletes", "10000");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void anotherEnginesDeletesAcrossFilesStayInForce(int laterVersion) throws IOException {
        Table table = create(2);
        String first = GenericRows.append(table, IDS, ids(0, 4)).location();
        String second = GenericRows.append(table, IDS, ids(4, 6)).location();
        PositionDeleteWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                .deleteFileFormat(FileFormat.PARQUET)
                .build()
                .newPositionDeleteWriter(
                        EncryptedFiles.plainAsEncryptedOutput(table.io()
                                .newOutputFile(table.locationProvider().newDataLocation("both.parquet"))),
                        table.spec(),
                        null);
        try (writer) {
            Stream.of(first, second)
                    .sorted()
                    .forEach(
                            path -> writer.write(PositionDelete.<Record>create().set(path, 0)));
        }
        table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
        delete(table, table.newRowDelta(), Map.of(first, Positions.of(1)));
        table.updateProperties()
                .set("format-version", Integer.toString(laterVersion))
                .commit();
        delete(table, table.newRowDelta(), Map.of(first, Positions.of(2)));

        assertThat(GenericRows.read(table, IDS)).containsExactlyInAnyOrder(List.of(3L), List.of(5L));
        assertThat(table.currentSnapshot().summary()).containsEntry("total-delete-files", "2");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aFileThatLosesItsLastRowLeavesTheTableWithItsDeletes(int version) {
        Table table = create(version);
        String file = GenericRows.append(table, IDS, ids(0, 3)).location();
        delete(table, table.newRowDelta(), Map.of(file, Positions.of(1)));
        assertThat(delete(table, table.newRowDelta(), Map.of(file, Positions.of(0, 2))))
                .isEmpty();
        assertThat(table.currentSnapshot().summary())
                .containsEntry("total-data-files", "0")
                .containsEntry("total-delete-files", "0");
    }

    private Table create(int version) {
        return lake.create(TableIdentifier.of("test", "ids"), IDS, null, version, Map.of());
    }

    private static List<DeleteFile> delete(
            Table table, RowDelta commit, Map<String, Positions> positions, DataFile... added) {
        Stream.of(added).forEach(commit::addRows);
        commit.validateFromSnapshot(table.currentSnapshot().snapshotId());
        List<DeleteFile> written = DeleteFileWriter.delete(table, commit, List.of(added), positions);
        commit.commit();
        return written;
    }

    private static List<List<Long>> ids(long start, long end) {
        return LongStream.range(start, end).mapToObj(List::of).toList();
    }
}
