package io.freshet.iceberg.metastore;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Type;

/** What a metastore holds of one version of a table. Only the metadata location counts; the columns are for browsing. */
record Entry(String metadataLocation, TableMetadata metadata) {
    static final String LOCATION = BaseMetastoreTableOperations.METADATA_LOCATION_PROP;

    static boolean isIceberg(Map<String, String> parameters) {
        return "iceberg".equalsIgnoreCase(parameters.get(BaseMetastoreTableOperations.TABLE_TYPE_PROP));
    }

    /** Refuses to follow any other version than the expected one. */
    static void requireAt(String expected, Map<String, String> parameters, String table) {
        if (!expected.equals(parameters.get(LOCATION))) {
            throw new CommitFailedException("table %s has changed", table);
        }
    }

    /** The table's parameters, given those that it had. */
    Map<String, String> parameters(Map<String, String> before) {
        Map<String, String> parameters = new HashMap<>(before);
        parameters.put(BaseMetastoreTableOperations.TABLE_TYPE_PROP, "ICEBERG");
        parameters.put("EXTERNAL", "TRUE");
        String previous = parameters.put(LOCATION, metadataLocation);
        if (previous != null) {
            parameters.put(BaseMetastoreTableOperations.PREVIOUS_METADATA_LOCATION_PROP, previous);
        }
        return parameters;
    }

    /** The columns' types in Hive's spelling, by name and in order. */
    Map<String, String> columns() {
        Map<String, String> columns = new LinkedHashMap<>();
        metadata.schema().columns().forEach(column -> columns.put(column.name(), spell(column.type())));
        return columns;
    }

    private static String spell(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN, INTEGER, FLOAT, DOUBLE, DATE, DECIMAL ->
                type.toString().replace(" ", "");
            case LONG -> "bigint";
            case TIMESTAMP, TIMESTAMP_NANO -> "timestamp";
            case FIXED, BINARY -> "binary";
            case LIST -> "array<" + spell(type.asListType().elementType()) + ">";
            case MAP ->
                "map<" + spell(type.asMapType().keyType()) + ","
                        + spell(type.asMapType().valueType()) + ">";
            case STRUCT ->
                type.asStructType().fields().stream()
                        .map(member -> member.name().replaceAll("\\W", "_") + ":" + spell(member.type()))
                        .collect(Collectors.joining(",", "struct<", ">"));
            default -> "string";
        };
    }
}
