package io.freshet.spark.pipeline;

import static java.util.Objects.requireNonNull;

import io.freshet.spark.bridge.TextOffset;
import io.freshet.spark.bridge.TextStream;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The source of the pipeline's query. It has no rows, and its offsets only count micro-batches: the truth is the epoch record. */
public final class Ticks implements TableProvider {
    static final String QUERY_OPTION = "query";
    private static final StructType NO_COLUMNS = new StructType();

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        return NO_COLUMNS;
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
        return new TickTable(PipelineQuery.starting(requireNonNull(options.get(QUERY_OPTION))));
    }

    private record TickTable(PipelineQuery query) implements SupportsRead, Scan {
        @Override
        public String name() {
            return "freshet";
        }

        @Override
        @SuppressWarnings("deprecation")
        public StructType schema() {
            return NO_COLUMNS;
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.MICRO_BATCH_READ);
        }

        @Override
        public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
            return () -> this;
        }

        @Override
        public StructType readSchema() {
            return NO_COLUMNS;
        }

        @Override
        public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
            return new TickStream(query);
        }
    }

    private static final class TickStream extends TextStream {
        private final PipelineQuery query;
        private boolean onlyOne;

        TickStream(PipelineQuery query) {
            this.query = query;
        }

        @Override
        public void prepareForTriggerAvailableNow() {
            onlyOne = true;
        }

        @Override
        public Offset latestOffset(Offset start, ReadLimit limit) {
            long last = Long.parseLong(start.json());
            return (onlyOne ? last == 0 : query.hasWork()) ? new TextOffset(Long.toString(last + 1)) : start;
        }

        @Override
        public InputPartition[] planInputPartitions(Offset start, Offset end) {
            return new InputPartition[0];
        }

        @Override
        public PartitionReaderFactory createReaderFactory() {
            return partition -> {
                throw new UnsupportedOperationException("Ticks have no partitions");
            };
        }

        @Override
        public Offset initialOffset() {
            return new TextOffset("0");
        }

        @Override
        public String toString() {
            return "Freshet's sources";
        }
    }
}
