package io.freshet.trino;

import io.freshet.engine.type.Field;
import io.freshet.runtime.definition.ViewDefinition;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.Column;
import io.trino.spi.type.TypeId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Trino's description of a view, kept in the notes of its definition. */
final class ViewNotes {
    private static final String SQL = "trino.sql";
    private static final String CATALOG = "trino.catalog";
    private static final String SCHEMA = "trino.schema";
    private static final String OWNER = "trino.owner";
    private static final String COMMENT = "trino.comment";
    private static final String COLUMN_NAME = "trino.column-name.";
    private static final String COLUMN_TYPE = "trino.column-type.";
    private static final String COLUMN_COMMENT = "trino.column-comment.";

    private ViewNotes() {}

    static Map<String, String> of(ConnectorMaterializedViewDefinition view, String user) {
        Map<String, String> notes = new HashMap<>(
                Map.of(SQL, view.getOriginalSql(), OWNER, view.getOwner().orElse(user)));
        view.getCatalog().ifPresent(catalog -> notes.put(CATALOG, catalog));
        view.getSchema().ifPresent(schema -> notes.put(SCHEMA, schema));
        view.getComment().ifPresent(comment -> notes.put(COMMENT, comment));
        for (int index = 0; index < view.getColumns().size(); index++) {
            notes.put(COLUMN_NAME + index, view.getColumns().get(index).getName());
            notes.put(
                    COLUMN_TYPE + index, view.getColumns().get(index).getType().getId());
        }
        return notes;
    }

    static Map<String, String> withOwner(Map<String, String> notes, String owner) {
        return with(notes, OWNER, Optional.of(owner));
    }

    static Map<String, String> withColumnComment(Map<String, String> notes, String column, Optional<String> comment) {
        return with(notes, COLUMN_COMMENT + column.toLowerCase(Locale.ROOT), comment);
    }

    /** A view of another host has no notes. Trino must parse its query and never runs it, so the text is quoted in a call of fail(). */
    static ConnectorMaterializedViewDefinition describe(ViewDefinition view, String catalog, TrinoTypes types) {
        Map<String, String> notes = view.notes();
        List<Column> columns = new ArrayList<>();
        for (Field field : view.columns().fields()) {
            String type = notes.get(COLUMN_TYPE + columns.size());
            columns.add(new Column(
                    notes.getOrDefault(COLUMN_NAME + columns.size(), field.name()),
                    type == null ? types.shown(field).getTypeId() : TypeId.of(type),
                    Optional.ofNullable(notes.get(COLUMN_COMMENT + field.name().toLowerCase(Locale.ROOT)))));
        }
        return new ConnectorMaterializedViewDefinition(
                notes.getOrDefault(
                        SQL,
                        "SELECT fail('Defined in another dialect: "
                                + view.header().sql().replace("'", "''").replaceAll("\\s+", " ") + "')"),
                Optional.of(new CatalogSchemaTableName(
                        catalog, view.header().schema(), view.header().name())),
                Optional.ofNullable(notes.get(CATALOG)),
                Optional.ofNullable(notes.get(SCHEMA)),
                columns,
                Optional.empty(),
                Optional.of(ConnectorMaterializedViewDefinition.WhenStaleBehavior.FAIL),
                Optional.ofNullable(notes.get(COMMENT)),
                Optional.of(notes.getOrDefault(OWNER, MaintenanceSession.USER)),
                List.of());
    }

    private static Map<String, String> with(Map<String, String> notes, String name, Optional<String> value) {
        Map<String, String> changed = new HashMap<>(notes);
        changed.compute(name, (key, old) -> value.orElse(null));
        return changed;
    }
}
