package io.freshet.benchmarks.flink;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.LookupFunction;

/** The connector {@code side-input}: the numbers below 10,000 with their texts, in a list that every task can look up. */
public final class SideInput implements DynamicTableSourceFactory, LookupTableSource {
    private static final List<List<RowData>> ROWS = LongStream.range(0, 10_000)
            .mapToObj(code -> List.<RowData>of(GenericRowData.of(code, StringData.fromString(Long.toString(code)))))
            .toList();

    @Override
    public String factoryIdentifier() {
        return "side-input";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableSourceFactory.Context context) {
        return this;
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        return LookupFunctionProvider.of(new Lookup());
    }

    @Override
    public DynamicTableSource copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return factoryIdentifier();
    }

    /** Finds a row by its code. */
    public static final class Lookup extends LookupFunction {
        private static final long serialVersionUID = 1;

        @Override
        public Collection<RowData> lookup(RowData key) {
            long code = key.isNullAt(0) ? -1 : key.getLong(0);
            return code >= 0 && code < ROWS.size() ? ROWS.get((int) code) : List.of();
        }
    }
}
