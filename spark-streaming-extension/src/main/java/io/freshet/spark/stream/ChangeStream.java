package io.freshet.spark.stream;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.Source;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.read.TableSource;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.query.FixedInput;
import io.freshet.spark.bridge.SparkTypes;
import io.freshet.spark.bridge.SplitBatches;
import io.freshet.spark.bridge.TextOffset;
import io.freshet.spark.bridge.TextStream;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The committed changes of a view or table: first all its rows, and then the difference between one snapshot and a later
 * one, with deletes before inserts. An offset is a position of the change reader.
 */
final class ChangeStream extends TextStream implements Scan {
    private final String name;
    private final Schema schema;
    private final Source changes;
    private final StreamEnd end;

    ChangeStream(Destination relation) {
        name = relation.toString();
        Table table = relation.load()
                .orElseThrow(() -> new FreshetException(ErrorCode.NOT_FOUND, "\"" + relation + "\" does not exist"));
        schema = relation.definition().orElse(null) instanceof Definition.Relation defined
                ? defined.columns()
                : IcebergTypes.fromIceberg(table.schema());
        if (schema.indexOf("_op") >= 0) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "cannot read the changes of " + relation + ", which has its own column _op");
        }
        Supplier<TableImage> latest = () -> {
            table.refresh();
            return TableImage.of(table);
        };
        changes = new TableSource(table, schema, latest, false, true);
        end = new StreamEnd(changes::end);
    }

    @Override
    public StructType readSchema() {
        return SparkTypes.toSpark(schema).add("_op", DataTypes.StringType);
    }

    @Override
    public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
        return this;
    }

    @Override
    public Offset initialOffset() {
        return new TextOffset(TableSource.EMPTY);
    }

    @Override
    public void prepareForTriggerAvailableNow() {
        end.fix();
    }

    @Override
    public Offset latestOffset(Offset start, ReadLimit limit) {
        return end.offset();
    }

    @Override
    public InputPartition[] planInputPartitions(Offset from, Offset to) {
        List<Integer> columns = IntStream.range(0, schema.size()).boxed().toList();
        return SplitBatches.inOrder(
                FixedInput.of(changes, from.json(), to.json()).splits(), changes.readers(columns));
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return new SplitBatches(schema.types(), true);
    }

    @Override
    public void stop() {
        changes.close();
    }

    @Override
    public String toString() {
        return "Changes of " + name;
    }
}
