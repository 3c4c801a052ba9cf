package io.freshet.trino;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Splitter;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The WITH clause of a materialized view, as the options of the shell's statement. */
final class ViewProperties {
    private static final List<String> LISTS = List.of("partitioning", "sorted_by");
    private static final List<String> NUMBERS = List.of("commit_checkpoint_interval", "format_version");

    static final List<PropertyMetadata<?>> ALL = List.of(
            list("partitioning", "Partition transforms, such as day(ts)"),
            list("sorted_by", "The columns by which each file is sorted"),
            PropertyMetadata.stringProperty(
                    "max_staleness", "The lag, such as 30s, past which a read fails", null, false),
            PropertyMetadata.integerProperty(
                    "commit_checkpoint_interval", "Seconds between Iceberg commits", null, false),
            PropertyMetadata.integerProperty("format_version", "The Iceberg format version, 2 or 3", null, false),
            PropertyMetadata.stringProperty(
                    "backfill", "'available' to start from what a source still holds", null, false));

    /** A comma that no bracket encloses. */
    private static final Splitter ITEMS = Splitter.onPattern(",(?![^(]*\\))").trimResults();

    private ViewProperties() {}

    static PropertyMetadata<?> list(String name, String description) {
        return new PropertyMetadata<>(
                name,
                description,
                new ArrayType(VARCHAR),
                List.class,
                List.of(),
                false,
                value -> (List<?>) value,
                value -> value);
    }

    static Map<String, String> toOptions(Map<String, Object> properties) {
        Map<String, String> options = new TreeMap<>();
        properties.forEach((name, value) -> {
            if (value instanceof List<?> items) {
                if (!items.isEmpty()) {
                    options.put(name, items.stream().map(String::valueOf).collect(Collectors.joining(", ")));
                }
            } else {
                options.put(name, value.toString());
            }
        });
        return options;
    }

    static Map<String, Object> fromOptions(Map<String, String> options) {
        Map<String, Object> properties = new TreeMap<>();
        for (PropertyMetadata<?> property : ALL) {
            String name = property.getName();
            String value = options.get(name);
            if (value != null) {
                properties.put(
                        name,
                        LISTS.contains(name)
                                ? ITEMS.splitToList(value)
                                : NUMBERS.contains(name) ? (Object) Integer.valueOf(value.strip()) : value);
            }
        }
        return properties;
    }
}
