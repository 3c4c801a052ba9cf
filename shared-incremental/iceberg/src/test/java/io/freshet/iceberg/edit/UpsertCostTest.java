package io.freshet.iceberg.edit;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.write.GenericRows;
import io.freshet.iceberg.write.LayoutCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpsertCostTest {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));
    private static final List<Integer> KEY = List.of(0);

    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(strings = {"truncate(id, 50)", "bucket(id, 8)"})
    void anUpsertOfKeysFarApartOpensOnlyTheirFiles(String partitioning) throws IOException {
        try (Lake lake = Lake.open(CatalogSpec.embedded(home))) {
            Table table = lake.create(
                    TableIdentifier.of("shop", "pairs"),
                    PAIRS,
                    KEY,
                    LayoutCheck.layout(PAIRS, 2, partitioning, ""),
                    Map.of());
            upsert(table, LongStream.range(0, 400), "old");
            List<Path> others = new ArrayList<>();
            for (var task : table.newScan().planFiles()) {
                others.add(Path.of(task.file().location().replaceFirst("^file:", "")));
            }
            for (var task :
                    table.newScan().filter(Expressions.in("id", 20L, 380L)).planFiles()) {
                others.removeIf(file -> task.file().location().endsWith(file.toString()));
            }
            assertThat(others).hasSizeGreaterThan(5);

            for (Path file : others) {
                Files.move(file, Path.of(file + ".hidden"));
            }
            upsert(table, LongStream.of(20, 380), "new");
            for (Path file : others) {
                Files.move(Path.of(file + ".hidden"), file);
            }

            assertThat(GenericRows.read(table, PAIRS)).hasSize(400).contains(List.of(20L, "new"), List.of(380L, "new"));
        }
    }

    private static void upsert(Table table, LongStream ids, String name) {
        Delta rows = JavaValues.inserts(
                PAIRS.types(), ids.mapToObj(id -> List.<Object>of(id, name)).toList());
        assertThat(TableEditor.apply(table, PAIRS, KEY, TableImage.of(table), List.of(rows)))
                .isTrue();
    }
}
