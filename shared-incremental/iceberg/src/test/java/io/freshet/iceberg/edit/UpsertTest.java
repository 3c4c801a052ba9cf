package io.freshet.iceberg.edit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.Options;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.FaultyCommits;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.iceberg.write.Cluster;
import io.freshet.iceberg.write.GenericRows;
import io.freshet.iceberg.write.Offload;
import io.freshet.iceberg.write.WriteTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpsertTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.INTEGER), new Field("name", Type.VARCHAR));
    private static final TableIdentifier NAME = TableIdentifier.of("shop", "pairs");
    private static final List<Integer> KEY = List.of(0);

    private static final Offload CLUSTER = new Cluster();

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
    @CsvSource({"2,'',''", "3,'',''", "2,'bucket(name, 3)',name"})
    void theLastChangeOfEachKeyWinsInAnyLayout(String version, String partitioning, String order) throws IOException {
        Options layout = new Options(
                "table", Map.of("format_version", version, "partitioning", partitioning, "sorted_by", order));
        Table table = lake.create(NAME, PAIRS, KEY, TableLayout.parse(layout, PAIRS), Map.of());
        Random random = new Random(7);
        Map<Integer, String> model = new HashMap<>();
        for (int batch = 0; batch < 6; batch++) {
            List<UpsertWriter.Written> written = new ArrayList<>();
            for (int task = 0; task < 3; task++) {
                List<Delta> changes = new ArrayList<>();
                for (int count = random.nextInt(40); count > 0; count--) {
                    int id = random.nextInt(60);
                    String name = random.nextInt(4) == 0 ? null : "n" + random.nextInt(1000);
                    model.compute(id, (unused, old) -> name);
                    changes.add(name == null ? row(id, "").negate() : row(id, name));
                }
                written.add(write(table, Delta.concat(PAIRS.types(), changes)));
            }
            Upsert.commit(table, PAIRS.select(KEY), written, null, CLUSTER);
            TableUpkeep.compact(table, PAIRS, CLUSTER);
            assertRows(model.entrySet().stream()
                    .map(entry -> entry.getKey() + " " + entry.getValue())
                    .toArray(String[]::new));
        }
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files).noneMatch(file -> file.toString().endsWith(".keys"));
        }
    }

    @Test
    void aRivalsRowOfTheSameKeyIsReplacedToo() {
        Table rival = lake.create(NAME, PAIRS, KEY, 2, Map.of());
        upsert(rival, 1, "old", null);
        FaultyCommits faults = new FaultyCommits(lake).then(commit -> {
            upsert(rival, 1, "theirs", null);
            commit.run();
        });
        upsert(faults.lake().load(NAME).orElseThrow(), 1, "ours", null);
        assertRows("1 ours");
    }

    @Test
    void aBatchWhoseReplyWasLostIsNotTakenAgain() {
        lake.create(NAME, PAIRS, null, 2, Map.of());
        Table table = new FaultyCommits(lake)
                .thenLoseReply(() -> {})
                .lake()
                .load(NAME)
                .orElseThrow();
        assertThatThrownBy(() -> upsert(table, 1, "first try", new Upsert.Batch("clicks", 0)))
                .hasMessageContaining("unknown");
        upsert(table, 2, "second try", new Upsert.Batch("clicks", 0));
        upsert(table, 3, "next", new Upsert.Batch("clicks", 1));
        upsert(table, 4, "another stream", new Upsert.Batch("views", 0));
        assertRows("1 first try", "3 next", "4 another stream");
    }

    @Test
    void aRefusedCommitGivesItsReasonAndIsNotTriedAgain() {
        lake.create(NAME, PAIRS, KEY, 2, Map.of());
        FaultyCommits faults = new FaultyCommits(lake).then(commit -> {
            throw new ForbiddenException("no right to write");
        });

        assertThatThrownBy(() -> upsert(faults.lake().load(NAME).orElseThrow(), 1, "ours", null))
                .hasMessageContaining("no right to write");
        assertRows();
    }

    private static Delta row(int id, String name) {
        return JavaValues.inserts(PAIRS.types(), List.of(List.of(id, name)));
    }

    private static UpsertWriter.Written write(Table table, Delta rows) {
        UpsertWriter writer = new UpsertWriter(WriteTarget.of(table), PAIRS, KEY);
        writer.write(rows);
        return writer.finish();
    }

    private static void upsert(Table table, int id, String name, Upsert.Batch batch) {
        Upsert.commit(table, PAIRS.select(KEY), List.of(write(table, row(id, name))), batch, CLUSTER);
    }

    private void assertRows(String... expected) {
        assertThat(GenericRows.records(lake.load(NAME).orElseThrow()))
                .extracting(row -> row.get(0) + " " + row.get(1))
                .containsExactlyInAnyOrder(expected);
    }
}
