package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.TableLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A table of (id, name) in a real catalog. */
abstract class TableFixture {
    static final Schema SCHEMA = Schema.of(new Field("id", Type.BIGINT), new Field("name", Type.VARCHAR));
    static final TableIdentifier NAME = TableIdentifier.of("public", "target");

    @TempDir
    Path home;

    Lake lake;
    OtherEngine other;
    FaultyOperations faults;
    MemoryBudget budget = new MemoryBudget(64 << 20);
    private final List<Pipeline> pipelines = new ArrayList<>();

    /** The ways in which rows are written. */
    enum Mode {
        KEYED,
        KEYLESS,
        APPEND,
        HISTORY;

        WriteSpec spec() {
            return new WriteSpec(
                    "target",
                    "default",
                    "sink",
                    SCHEMA,
                    this == KEYED ? List.of(0) : null,
                    this == APPEND,
                    this == HISTORY);
        }
    }

    @BeforeEach
    void openLake() {
        lake = Lake.open(CatalogSpec.embedded(home));
    }

    @AfterEach
    void closeAll() {
        pipelines.forEach(Pipeline::close);
        lake.close();
        assertThat(budget.used()).isZero();
    }

    void createTable(int formatVersion) {
        createTable(TableLayout.plain(formatVersion));
    }

    void createTable(TableLayout layout) {
        other = new OtherEngine(lake.create(NAME, SCHEMA, null, layout, Map.of()), SCHEMA);
    }

    Pipeline start(Mode mode, Pipeline.Saved saved) {
        return start(mode.spec(), 2, saved);
    }

    /** A new process, with a table object of its own. */
    Pipeline start(WriteSpec spec, int partitions, Pipeline.Saved saved) {
        faults = new FaultyOperations(lake.load(NAME).orElseThrow());
        Pipeline pipeline = new Pipeline(faults.table(), spec, new Scratch(budget, home), partitions, saved);
        pipelines.add(pipeline);
        return pipeline;
    }

    Snapshot head() {
        other.table().refresh();
        return other.table().currentSnapshot();
    }

    static List<Object> row(Integer id, String name) {
        return Arrays.asList(id == null ? null : (Object) id.longValue(), name);
    }

    static Delta plus(List<?>... rows) {
        return JavaValues.inserts(SCHEMA.types(), List.of(rows));
    }

    static Delta minus(List<?>... rows) {
        return plus(rows).negate();
    }
}
