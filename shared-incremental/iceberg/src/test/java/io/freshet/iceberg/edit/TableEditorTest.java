package io.freshet.iceberg.edit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.FaultyCommits;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.OtherEngine;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.write.GenericRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableEditorTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.INTEGER), new Field("name", Type.VARCHAR));
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "pairs");
    private static final List<Integer> KEY = List.of(0);

    @TempDir
    Path home;

    private Lake lake;
    private Table rival;
    private FaultyCommits faults;
    private Table table;

    @BeforeEach
    void open() {
        lake = Lake.open(CatalogSpec.embedded(home));
        rival = lake.create(NAME, PAIRS, KEY, 2, Map.of());
        apply(rival, KEY, add(1, "one"), add(2, "two"));
        faults = new FaultyCommits(lake);
        table = faults.lake().load(NAME).orElseThrow();
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @Test
    void everyKeyCanMoveOntoTheNextInOneCommit() {
        apply(table, KEY, remove(1, "one"), add(2, "one"), remove(2, "two"), add(3, "two"));
        assertRows("2 one", "3 two");
        assertThat(table.snapshots()).hasSize(2);
        assertThat(new OtherEngine(table).dataFiles()).hasSize(1);
    }

    @Test
    void theLastRowOfAKeyReplacesTheOthers() {
        apply(table, KEY, add(2, "first"), add(2, "last"));
        assertRows("1 one", "2 last");
    }

    @Test
    void withoutAKeyWeightsAreCopies() {
        apply(table, null, new Delta(1, add(1, "one").columns(), new long[] {3}));
        apply(table, null, new Delta(1, add(1, "one").columns(), new long[] {-2}));
        assertRows("1 one", "1 one", "2 two");
    }

    @Test
    void oneOfTwoRowsWithADuplicatedKeyCanBeDeleted() {
        new OtherEngine(rival).append(List.of(List.of(1, "twin")));
        apply(table, KEY, remove(1, "twin"));
        assertRows("1 one", "2 two");
    }

    @Test
    void aNullKeyIsRefusedByNameAndAnEmptyEditCommitsNothing() {
        Delta nullKey = JavaValues.inserts(PAIRS.types(), List.of(Arrays.asList(null, "none")));
        assertThatThrownBy(() -> apply(table, KEY, add(3, "three"), nullKey)).hasMessageContainingAll("\"id\"", "NULL");
        assertThat(apply(table, KEY)).isTrue();
        assertThat(table.snapshots()).hasSize(1);
    }

    @Test
    void filesOutsideTheKeysRangeAreNotRead() {
        table.io().deleteFile(new OtherEngine(table).dataFiles().get(0).location());
        apply(table, KEY, add(7, "seven"), add(8, "eight"));
        assertThat(apply(table, KEY, remove(7, "seven"))).isTrue();
        assertThat(table.currentSnapshot().summary()).containsEntry("added-position-deletes", "1");
    }

    @Test
    void anEditGivesWayOnlyIfARowThatItRemovesHasChanged() throws IOException {
        TableImage basis = TableImage.of(table);
        apply(rival, KEY, add(1, "changed"));
        new OtherEngine(rival).compact();
        long files = countDataFiles();
        assertThat(TableEditor.apply(table, PAIRS, KEY, basis, List.of(remove(1, "one"), add(1, "stale"))))
                .isFalse();
        assertThat(countDataFiles()).isEqualTo(files);
        assertThat(TableEditor.apply(table, PAIRS, KEY, basis, List.of(remove(2, "two"))))
                .isTrue();
        assertRows("1 changed");
    }

    @Test
    void aCommitIsNotRebasedOverARivalsKeyOrCompaction() {
        faults.then(commit -> {
            apply(rival, KEY, add(3, "theirs"));
            commit.run();
        });
        faults.then(commit -> {
            new OtherEngine(rival).compact();
            commit.run();
        });
        apply(table, KEY, add(3, "ours"));
        assertRows("1 one", "2 two", "3 ours");
    }

    @Test
    void aCommitThatIsLostOrLateIsAppliedOnce() {
        faults.thenLoseRequest();
        apply(table, null, add(3, "request"));
        faults.thenLoseReply(() -> apply(rival, KEY, add(9, "theirs")));
        apply(table, null, add(4, "reply"), remove(1, "one"));
        faults.thenApplyLate();
        apply(table, null, add(5, "late"));
        faults.thenLoseReply(() -> {
            apply(rival, KEY, remove(9, "theirs"));
            new OtherEngine(rival).expireHistory(true);
        });
        apply(table, null, add(6, "expired"));
        assertRows("2 two", "3 request", "4 reply", "5 late", "6 expired");
    }

    @Test
    void anOutcomeThatCannotBeLearnedIsReportedAndItsFilesStay() {
        faults.thenLoseReply(() -> faults.setDown(true));
        assertThatThrownBy(() -> apply(table, KEY, add(1, "new")))
                .hasMessageContainingAll("unknown", lake.spec().address());
        assertRows("1 new", "2 two");
    }

    private static boolean apply(Table target, List<Integer> key, Delta... changes) {
        return TableEditor.apply(target, PAIRS, key, TableImage.of(target), List.of(changes));
    }

    private static Delta add(int id, String name) {
        return JavaValues.inserts(PAIRS.types(), List.of(List.of(id, name)));
    }

    private static Delta remove(int id, String name) {
        return add(id, name).negate();
    }

    private long countDataFiles() throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            return files.filter(file -> file.toString().endsWith(".parquet")).count();
        }
    }

    private void assertRows(String... expected) {
        rival.refresh();
        assertThat(GenericRows.records(rival))
                .extracting(row -> row.get(0) + " " + row.get(1))
                .containsExactlyInAnyOrder(expected);
    }
}
