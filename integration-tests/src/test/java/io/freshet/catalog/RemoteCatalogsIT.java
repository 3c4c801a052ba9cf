package io.freshet.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.CatalogSpec.Flavor;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.edit.TableEditor;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.read.TableSource;
import io.freshet.testing.Services;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.util.SerializationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The REST catalog and the storage catalog, both with their files in MinIO. */
class RemoteCatalogsIT {
    private static final Schema PAIRS = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));
    private static final List<Integer> KEY = List.of(0);

    private final TableIdentifier name = TableIdentifier.of(Services.uniqueName(), "pairs");

    @ParameterizedTest
    @CsvSource({"REST, 2", "REST, 3", "STORAGE, 2", "STORAGE, 3"})
    void editsAreFollowedAndOtherReadersAgree(Flavor flavor, int version) throws IOException {
        try (Lake lake = open(options(flavor))) {
            lake.check();
            Table table = lake.create(name, PAIRS, KEY, version, Map.of());
            Random random = new Random(1);
            List<List<?>> many = LongStream.range(0, 50_000)
                    .<List<?>>mapToObj(id -> List.of(id, "n" + random.nextLong()))
                    .toList();
            edit(table, JavaValues.inserts(PAIRS.types(), many));
            TableSource source = new TableSource(table, PAIRS, () -> TableImage.of(table), false, false);
            String loaded = source.end();

            Delta removed =
                    JavaValues.inserts(PAIRS.types(), List.of(many.get(3))).negate();
            edit(table, row(45_000, "new"), removed);
            assertThat(changes(source, loaded))
                    .isEqualTo(Map.of(many.get(3), -1L, many.get(45_000), -1L, List.of(45_000L, "new"), 1L));
            Map<List<Object>, Long> expected = new HashMap<>();
            try (var records = IcebergGenerics.read(table).build()) {
                records.forEach(record -> expected.merge(List.of(record.get(0), record.get(1)), 1L, Long::sum));
            }
            assertThat(changes(source, source.start())).hasSize(49_999).isEqualTo(expected);

            String metadata =
                    ((HasTableOperations) table).operations().current().metadataFileLocation();
            table.newScan()
                    .planFiles()
                    .forEach(task -> table.io().deleteFile(task.file().location()));
            assertThatThrownBy(() -> changes(source, source.start()))
                    .isInstanceOfSatisfying(
                            FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.HISTORY_LOST));
            lake.drop(name);
            assertThat(lake.load(name)).isEmpty();
            assertThat(table.io().newInputFile(metadata).exists()).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"REST", "STORAGE"})
    void racingSwapsLoseNoCount(Flavor flavor) {
        Map<String, String> options = options(flavor);
        String deployment = Services.uniqueName();
        race(options, lake -> {
            ControlTable counter = ControlTable.open(lake, deployment);
            for (int wins = 0; wins < 8; ) {
                ControlTable.Version seen = counter.read();
                long count = seen.value() == null ? 0 : Long.parseLong(seen.value());
                wins += counter.compareAndSet(seen, Long.toString(count + 1)).isPresent() ? 1 : 0;
            }
        });
        try (Lake lake = open(options)) {
            assertThat(ControlTable.open(lake, deployment).read()).isEqualTo(new ControlTable.Version(24, "24"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"REST", "STORAGE"})
    void racingInsertsLeaveOneRowForEachKey(Flavor flavor) {
        Map<String, String> options = options(flavor);
        try (Lake lake = open(options)) {
            Table table = lake.create(name, PAIRS, KEY, 2, Map.of());
            race(options, own -> {
                Table ownTable = own.load(name).orElseThrow();
                LongStream.range(0, 3).forEach(id -> edit(ownTable, row(id, "same")));
            });
            table.refresh();
            assertThat(table.snapshots()).hasSize(9);
            assertThat(IcebergGenerics.read(table).build())
                    .extracting(record -> record.get(0))
                    .containsExactlyInAnyOrder(0L, 1L, 2L);
        }
    }

    @Test
    void aWrongKeyIsRefusedWithoutBeingShown() {
        Map<String, String> options = options(Flavor.STORAGE);
        options.put("s3.secret.key", "not-the-secret");
        try (Lake lake = open(options)) {
            assertThatThrownBy(lake::check)
                    .hasMessageContaining(Services.s3().endpoint())
                    .satisfies(
                            e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("not-the-secret"));
        }
    }

    private static Map<String, String> options(Flavor flavor) {
        if (flavor == Flavor.REST) {
            return Services.restCatalog().options();
        }
        Map<String, String> options = new HashMap<>(Services.s3().options());
        options.put("warehouse.path", Services.s3().createBucket() + "/lake");
        return options;
    }

    private static Lake open(Map<String, String> options) {
        return Lake.open(CatalogSpec.fromOptions(new Options("the catalog", options)));
    }

    private static void race(Map<String, String> options, Consumer<Lake> work) {
        Runnable process = () -> {
            try (Lake lake = open(options)) {
                work.accept(lake);
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(process, task -> new Thread(task).start()))
                .limit(3)
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static Delta row(long id, String text) {
        return JavaValues.inserts(PAIRS.types(), List.of(List.of(id, text)));
    }

    private static void edit(Table table, Delta... changes) {
        assertThat(TableEditor.apply(table, PAIRS, KEY, TableImage.of(table), List.of(changes)))
                .isTrue();
    }

    private static Map<List<Object>, Long> changes(TableSource source, String from) {
        SplitReader.Factory readers = SerializationUtil.deserializeFromBytes(
                SerializationUtil.serializeToBytes(source.readers(List.of(0, 1))));
        List<Split> splits = source.next(from, source.end(), Long.MAX_VALUE).splits();
        return JavaValues.weights(
                PAIRS.types(), readers.create().read(splits, error -> {}).toList());
    }
}
