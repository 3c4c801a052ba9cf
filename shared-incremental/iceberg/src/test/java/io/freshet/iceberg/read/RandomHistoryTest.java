package io.freshet.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.edit.TableEditor;
import io.freshet.iceberg.write.GenericRows;
import io.freshet.iceberg.write.LayoutCheck;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our editor and another engine change a table at random; Iceberg's own reader says what followers must hold. */
class RandomHistoryTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));

    @TempDir
    Path home;

    private Random random;
    private Table table;
    private OtherEngine other;

    @ParameterizedTest
    @CsvSource({
        "1, 2, false, false",
        "2, 3, false, false",
        "3, 2, true, false",
        "4, 3, true, false",
        "5, 2, false, true",
        "6, 3, false, true"
    })
    void followersAtAnyPaceHoldTheTablesRows(int seed, int version, boolean keyed, boolean partitioned) {
        random = new Random(seed);
        try (Lake lake = Lake.open(CatalogSpec.embedded(home))) {
            List<Integer> key = keyed ? List.of(0) : null;
            table = lake.create(TableIdentifier.of("shop", "pairs"), PAIRS, key, version, Map.of());
            if (partitioned) {
                table.updateSpec().addField("name").commit();
            }
            other = new OtherEngine(table);
            List<Follower> followers = Stream.generate(() -> new Follower(table, PAIRS, false, false))
                    .limit(3)
                    .toList();
            List<Object> rows = List.of();
            for (int step = 0; step < Integer.getInteger("freshet.steps", 18); step++) {
                if (partitioned && step == 9) {
                    table.updateSpec()
                            .removeField("name")
                            .addField(Expressions.bucket("id", 2))
                            .commit();
                }
                List<Object> expected = null;
                if (random.nextBoolean()) {
                    expected = edit(rows, key);
                } else {
                    changeFromOutside(keyed);
                }
                rows = GenericRows.read(table, PAIRS);
                if (expected != null) {
                    assertThat(rows).containsExactlyInAnyOrderElementsOf(expected);
                }
                for (int index = 0; index < followers.size(); index++) {
                    follow(followers.get(index), 1 + 3 * index, rows, keyed);
                }
            }
            if (partitioned) {
                LayoutCheck.checkFiles(table);
                LayoutCheck.checkPruning(table, "name");
            }
        }
    }

    private void follow(Follower follower, int laziness, List<Object> rows, boolean keyed) {
        String end = follower.source().end();
        while (random.nextInt(laziness) == 0 && !follower.position().equals(end)) {
            follower.step(end, 1 + random.nextInt(12));
            if (keyed) {
                assertThat(follower.rows()).extracting(RandomHistoryTest::idOf).doesNotHaveDuplicates();
            }
        }
        if (follower.position().equals(end)) {
            assertThat(follower.rows()).containsExactlyInAnyOrderElementsOf(rows);
        }
    }

    private List<Object> edit(List<Object> before, List<Integer> key) {
        List<List<?>> removed = before.stream()
                .filter(row -> random.nextInt(5) == 0)
                .<List<?>>map(row -> (List<?>) row)
                .toList();
        List<List<Object>> added = randomRows();
        List<Delta> changes = List.of(
                JavaValues.inserts(PAIRS.types(), added),
                JavaValues.inserts(PAIRS.types(), removed).negate());
        assertThat(TableEditor.apply(table, PAIRS, key, TableImage.of(table), changes))
                .isTrue();
        List<Object> expected = new ArrayList<>(before);
        removed.forEach(expected::remove);
        for (List<Object> row : added) {
            expected.removeIf(old -> key != null && idOf(old).equals(idOf(row)));
            expected.add(row);
        }
        return expected;
    }

    private void changeFromOutside(boolean keyed) {
        List<DataFile> files = other.dataFiles();
        switch (files.isEmpty() ? 0 : random.nextInt(9)) {
            case 0, 1 -> {
                if (keyed) {
                    other.deleteEqual("id", randomRow(), true);
                } else {
                    other.append(randomRows());
                }
            }
            case 2 -> other.deleteEqual(random.nextBoolean() ? "id" : "name", randomRow(), false);
            case 3 -> {
                if (TableUtil.formatVersion(table) == 2) {
                    DataFile chosen = pick(files);
                    other.deletePositions(
                            files.stream()
                                    .filter(file -> file.specId() == chosen.specId()
                                            && file.partition().equals(chosen.partition()))
                                    .limit(2)
                                    .toList(),
                            0);
                }
            }
            case 4 -> other.compact();
            case 5 -> {
                var overwrite = table.newOverwrite().deleteFile(pick(files));
                List<Object> row = Arrays.asList(random.nextLong(), "overwritten");
                other.write(
                                List.of(OtherEngine.record(table.schema(), row)),
                                files.get(0).format())
                        .forEach(overwrite::addFile);
                overwrite.commit();
            }
            case 6 ->
                table.manageSnapshots()
                        .rollbackTo(pick(SnapshotUtil.currentAncestorIds(table).stream()
                                .limit(4)
                                .toList()))
                        .commit();
            case 7 -> table.rewriteManifests().clusterBy(file -> 0).commit();
            default -> other.expireHistory(false);
        }
    }

    private List<List<Object>> randomRows() {
        return Stream.generate(this::randomRow).limit(random.nextInt(10)).toList();
    }

    private List<Object> randomRow() {
        return Arrays.asList(random.nextLong(20), pick(Arrays.asList("a", "b", "c", null)));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Object idOf(Object row) {
        return ((List<?>) row).get(0);
    }
}
