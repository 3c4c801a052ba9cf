package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.freshet.engine.source.SourceSpec;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.sql.statement.RowFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.MapType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The properties that make a CREATE TABLE into one of Freshet's sources or keyed tables.
 *
 * @param stock the Iceberg connector's own
 */
record DefinedTableProperties(List<PropertyMetadata<?>> stock) {
    static final String PRIMARY_KEY = "primary_key";
    static final String SOURCE_OPTIONS = "source_options";

    private static final String CONNECTOR = "connector";
    private static final String ROW_FORMAT = "row_format";
    private static final String ROW_ENCODING = "row_encoding";

    /** The source options that have properties of their own. None is a secret. */
    private static final Map<String, String> OPTION_NAMES = ImmutableMap.of(
            CONNECTOR,
            "connector",
            "topic",
            "topic",
            "bootstrap_servers",
            "properties.bootstrap.server",
            "startup_mode",
            "scan.startup.mode",
            "path",
            "path");

    private static final Set<String> OF_KEYED_TABLES = Set.of("format_version", "partitioning", "sorted_by");

    List<PropertyMetadata<?>> all(TrinoTypes types) {
        List<PropertyMetadata<?>> all = new ArrayList<>(stock);
        OPTION_NAMES.forEach((name, option) ->
                all.add(PropertyMetadata.stringProperty(name, "A source's option " + option, null, false)));
        all.add(new PropertyMetadata<>(
                SOURCE_OPTIONS,
                "A source's other options, by the shell's names",
                new MapType(VARCHAR, VARCHAR, types.typeManager().getTypeOperators()),
                Map.class,
                null,
                false,
                value -> (Map<?, ?>) value,
                value -> value));
        all.add(PropertyMetadata.stringProperty(
                ROW_FORMAT, "What a message says: plain, upsert or debezium", null, false));
        all.add(PropertyMetadata.stringProperty(ROW_ENCODING, "How a message is written: json or avro", null, false));
        all.add(ViewProperties.list(PRIMARY_KEY, "The columns by which INSERT replaces a row"));
        return all;
    }

    static boolean isSource(Map<String, Object> properties) {
        return properties.containsKey(SOURCE_OPTIONS)
                || rowFormat(properties) != null
                || !Collections.disjoint(properties.keySet(), OPTION_NAMES.keySet());
    }

    static @Nullable RowFormat rowFormat(Map<String, Object> properties) {
        if (!properties.containsKey(ROW_FORMAT) && !properties.containsKey(ROW_ENCODING)) {
            return null;
        }
        return new RowFormat(
                properties.getOrDefault(ROW_FORMAT, "plain").toString().toLowerCase(Locale.ROOT),
                properties.getOrDefault(ROW_ENCODING, "json").toString().toLowerCase(Locale.ROOT),
                Map.of());
    }

    static List<String> primaryKey(Map<String, Object> properties) {
        return ((List<?>) properties.getOrDefault(PRIMARY_KEY, List.of()))
                .stream().map(String::valueOf).toList();
    }

    Map<String, String> sourceOptions(Map<String, Object> properties) {
        refuseStock(properties, Set.of(), "a source");
        Map<String, String> options = new LinkedHashMap<>();
        ((Map<?, ?>) properties.getOrDefault(SOURCE_OPTIONS, Map.of())).forEach((name, value) -> {
            if (value == null) {
                throw new TrinoException(INVALID_TABLE_PROPERTY, "Source option " + name + " cannot be NULL");
            }
            options.put(name.toString(), value.toString());
        });
        OPTION_NAMES.forEach((name, option) -> {
            Object value = properties.get(name);
            if (value != null && options.put(option, value.toString()) != null) {
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY, "Both " + name + " and " + SOURCE_OPTIONS + " set " + option);
            }
        });
        return options;
    }

    Map<String, String> keyedTableOptions(Map<String, Object> properties) {
        refuseStock(properties, OF_KEYED_TABLES, "a table with a primary key");
        return ViewProperties.toOptions(Maps.filterKeys(properties, OF_KEYED_TABLES::contains));
    }

    /** The properties that SHOW CREATE TABLE gives for a source. The other options may be secret. */
    static Map<String, Object> describe(SourceDefinition source) {
        Map<String, Object> properties = new HashMap<>();
        OPTION_NAMES.forEach(
                (name, option) -> Optional.ofNullable(source.spec().options().get(option))
                        .ifPresent(value -> properties.put(name, value)));
        SourceSpec spec = source.spec();
        Optional.ofNullable(spec.format())
                .ifPresent(format -> properties.put(ROW_FORMAT, format.toLowerCase(Locale.ROOT)));
        Optional.ofNullable(spec.encoding())
                .ifPresent(encoding -> properties.put(ROW_ENCODING, encoding.toLowerCase(Locale.ROOT)));
        if (!spec.key().isEmpty()) {
            properties.put(PRIMARY_KEY, spec.key());
        }
        return properties;
    }

    /** The properties that SHOW CREATE TABLE gives for a keyed table, from those of its Iceberg table. */
    static Map<String, Object> describe(List<String> key, Map<String, Object> stored) {
        Map<String, Object> properties = new HashMap<>(Maps.filterKeys(stored, OF_KEYED_TABLES::contains));
        properties.put(PRIMARY_KEY, key);
        return properties;
    }

    /** Trino fills in the defaults, so a property counts as given only if it has another value. */
    private void refuseStock(Map<String, Object> properties, Set<String> allowed, String subject) {
        for (PropertyMetadata<?> property : stock) {
            Object value = properties.get(property.getName());
            if (value != null && !value.equals(property.getDefaultValue()) && !allowed.contains(property.getName())) {
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY, "Property " + property.getName() + " does not apply to " + subject);
            }
        }
    }
}
