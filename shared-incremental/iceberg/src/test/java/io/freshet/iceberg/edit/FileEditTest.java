package io.freshet.iceberg.edit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.write.DataFileWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileEditTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.INTEGER), new Field("name", Type.VARCHAR));
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "pairs");
    private static final List<Integer> KEY = List.of(0);

    @TempDir
    Path home;

    private Lake lake;
    private Table table;
    private DataFile stored;

    @BeforeEach
    void open() {
        lake = Lake.open(CatalogSpec.embedded(home));
        table = lake.create(NAME, PAIRS, KEY, 2, Map.of());
        stored = write("stored", 1, 2, 3);
        FileEdit.apply(table, PAIRS, KEY, List.of(stored), Map.of());
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @Test
    void theLastRowOfAKeyReplacesStoredAndNewOnesInOneCommit() {
        FileEdit.apply(
                table,
                PAIRS,
                KEY,
                List.of(write("first", 2, 4, 5), write("last", 4, 4)),
                Map.of(stored.location(), Positions.of(0)));
        assertThat(rows()).containsExactlyInAnyOrder("2 first0", "3 stored2", "4 last1", "5 first2");
        assertThat(table.snapshots()).hasSize(2);
    }

    @Test
    void aRowThatHasGoneSinceItWasReadFailsTheEditAndLeavesNoFile() {
        FileEdit.apply(table, PAIRS, KEY, List.of(write("rival", 1)), Map.of());
        DataFile late = write("late", 9);
        assertThatThrownBy(() ->
                        FileEdit.apply(table, PAIRS, KEY, List.of(late), Map.of(stored.location(), Positions.of(0))))
                .hasMessageContaining("another writer");
        assertThat(rows()).containsExactlyInAnyOrder("1 rival0", "2 stored1", "3 stored2");
        assertThat(table.io().newInputFile(late.location()).exists()).isFalse();
    }

    @Test
    void racingWritersLeaveOneRowForEachKey() {
        IntStream.range(0, 4)
                .mapToObj(writer -> List.of(write("writer" + writer + "-", 3, 7)))
                .map(files -> CompletableFuture.runAsync(
                        () -> FileEdit.apply(lake.load(NAME).orElseThrow(), PAIRS, KEY, files, Map.of()),
                        work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(rows()).extracting(row -> row.substring(0, 1)).containsExactlyInAnyOrder("1", "2", "3", "7");
    }

    private DataFile write(String name, int... ids) {
        Delta rows = JavaValues.inserts(
                PAIRS.types(),
                IntStream.range(0, ids.length)
                        .mapToObj(row -> List.of(ids[row], name + row))
                        .toList());
        WriteTarget target = WriteTarget.of(table);
        DataFileWriter writer = new DataFileWriter(target, PAIRS, target.newDataLocation(name + ".parquet"));
        writer.write(rows.columns(), rows.size());
        return writer.finish().toDataFile(table);
    }

    private List<String> rows() {
        table.refresh();
        return Lists.transform(
                Lists.newArrayList(IcebergGenerics.read(table).build()), row -> row.get(0) + " " + row.get(1));
    }
}
