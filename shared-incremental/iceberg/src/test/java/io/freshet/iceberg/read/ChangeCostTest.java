package io.freshet.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.write.GenericRows;
import io.freshet.iceberg.write.LayoutCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The commits that Trino and Spark make, followed while every data file that they leave alone is out of reach. The table
 * has four partitions of one file and 100 rows each.
 */
class ChangeCostTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));

    @TempDir
    Path home;

    private Lake lake;
    private Table table;
    private OtherEngine other;
    private Follower follower;
    private List<DataFile> files;

    @AfterEach
    void close() {
        lake.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void mergeOnReadYieldsOnlyTheChangedRows(int version) throws IOException {
        create(version);
        DataFile changed = files.get(1);

        other.append(List.of(row(7, "inserted")));
        assertYields(1);

        other.deletePositions(table.newRowDelta(), changed, 3, 4).commit();
        assertYields(2, changed);

        // A merge, whose delete file takes the place of the last and repeats its positions.
        RowDelta merge = other.deletePositions(table.newRowDelta(), changed, 3, 4, 50);
        other.write(List.of(row(150, "updated"), row(900, "inserted"))).forEach(merge::addRows);
        merge.commit();
        assertYields(3, changed);
    }

    @Test
    void deletesThatCoverAPartitionTouchNoOtherPartition() throws IOException {
        create(2);
        DataFile second = other.append(rows(200, 203)).get(0);
        assertYields(3);

        other.deletePositions(List.of(files.get(2), second), 1);
        assertYields(2, files.get(2), second);

        other.deleteEqual("id", row(305, "any"), true);
        assertYields(2, files.get(3));
    }

    @Test
    void copyOnWriteAndOverwritesReadOnlyTheFilesThatTheyReplaceAndYieldTheNetChange() throws IOException {
        create(2);

        table.newOverwrite()
                .deleteFile(files.get(0))
                .addFile(other.write(rows(1, 100)).get(0))
                .commit();
        assertYields(1, files.get(0));

        table.newReplacePartitions().addFile(other.write(rows(100, 105)).get(0)).commit();
        assertYields(95, files.get(1));

        table.newDelete()
                .deleteFromRowFilter(Expressions.greaterThanOrEqual("id", 300))
                .commit();
        assertYields(100, files.get(3));
    }

    @Test
    void aRewriteIntoAnotherSpecIsNettedEvenForAReaderOfNoColumns() throws IOException {
        create(2);
        Follower counter = new Follower(table, PAIRS.select(List.of()), false, false);
        counter.catchUp();
        table.updateSpec().removeField("id_trunc").commit();

        table.newOverwrite()
                .deleteFile(files.get(0))
                .addFile(other.write(rows(2, 100)).get(0))
                .commit();

        assertYields(2, files.get(0));
        assertThat(JavaValues.weights(List.of(), counter.catchUp())).isEqualTo(Map.of(List.of(), -2L));
    }

    @Test
    void evolutionAndRewrittenManifestsCostNothing() throws IOException {
        create(3);

        table.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
        table.updateSpec().removeField("id_trunc").addField("extra").commit();
        table.rewriteManifests().clusterBy(file -> 0).commit();
        assertYields(0);

        RowDelta update = other.deletePositions(table.newRowDelta(), files.get(0), 9);
        other.write(List.of(List.of(9L, "updated", 1))).forEach(update::addRows);
        update.commit();
        assertYields(2, files.get(0));
    }

    private void create(int version) {
        lake = Lake.open(CatalogSpec.embedded(home));
        table = lake.create(
                TableIdentifier.of("shop", "pairs"),
                PAIRS,
                null,
                LayoutCheck.layout(PAIRS, version, "truncate(id, 100)", ""),
                Map.of());
        other = new OtherEngine(table);
        follower = new Follower(table, PAIRS, false, false);
        files = other.append(rows(0, 400));
        follower.catchUp();
    }

    private void assertYields(int rows, DataFile... needed) throws IOException {
        List<Path> hidden = ImageFiles.of(
                        table, TablePosition.parse(follower.position()).image())
                .all()
                .stream()
                .map(LiveFile::location)
                .filter(location ->
                        Stream.of(needed).noneMatch(file -> file.location().equals(location)))
                .map(location -> Path.of(location.replaceFirst("^file:", "")))
                .toList();
        for (Path file : hidden) {
            Files.move(file, Path.of(file + ".hidden"));
        }
        assertThat(Follower.rowsOf(PAIRS, follower.catchUp())).hasSize(rows);
        for (Path file : hidden) {
            Files.move(Path.of(file + ".hidden"), file);
        }
        assertThat(follower.rows()).containsExactlyInAnyOrderElementsOf(GenericRows.read(table, PAIRS));
    }

    private static List<Object> row(long id, String name) {
        return List.of(id, name);
    }

    private static List<List<Object>> rows(int start, int end) {
        return LongStream.range(start, end)
                .mapToObj(id -> row(id, "name " + id))
                .toList();
    }
}
