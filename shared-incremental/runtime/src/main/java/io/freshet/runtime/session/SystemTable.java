package io.freshet.runtime.session;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.control.Status;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.maintain.ErrorLog;
import io.freshet.runtime.maintain.Overview;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.statement.ObjectKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of schema {@code system}, whose rows are worked out for each query. */
public enum SystemTable {
    RELATIONS(
            text("schema_name"),
            text("name"),
            text("kind"),
            text("status"),
            new Field("epoch", Type.BIGINT),
            new Field("lag_ms", Type.BIGINT),
            text("metadata_location"),
            text("error")),
    ERRORS(
            text("relation_name"),
            text("origin"),
            text("column_name"),
            text("reason"),
            text("payload"),
            new Field("seen_at", Type.TIMESTAMPTZ)),
    MAINTAINER(text("deployment"), text("holder")),
    EPOCHS(
            new Field("epoch", Type.BIGINT),
            text("schema_name"),
            text("name"),
            text("table_schema"),
            text("table_name"),
            new Field("snapshot_id", Type.BIGINT));

    static final String SCHEMA = "system";

    @SuppressWarnings("ImmutableEnumChecker") // A schema copies its fields.
    private final Schema columns;

    SystemTable(Field... fields) {
        columns = Schema.of(fields);
    }

    static Field text(String name) {
        return new Field(name, Type.VARCHAR);
    }

    static Optional<SystemTable> byId(String id) {
        return Stream.of(values()).filter(table -> table.info().id().equals(id)).findFirst();
    }

    /** Its name and columns. */
    public RelationInfo info() {
        String name = name().toLowerCase(Locale.ROOT);
        return new RelationInfo(SCHEMA + "." + name, SCHEMA, name, columns, null, true, false);
    }

    Delta rows(Call call) {
        Definitions definitions = call.names().definitions();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        switch (this) {
            case RELATIONS -> {
                Overview overview = call.maintenance().overview();
                boolean maintained = call.maintenance().holder().isPresent();
                call.names()
                        .visible()
                        .filter(definition -> definition.kind() != ObjectKind.SECRET
                                && definition.kind() != ObjectKind.CONNECTION
                                && definition.kind() != ObjectKind.FUNCTION)
                        .forEach(definition ->
                                rows.add(relationRow(call.deployment(), definition, overview, maintained)));
            }
            case ERRORS -> {
                for (ErrorLog.Entry entry : call.maintenance().errors()) {
                    InputError error = entry.error();
                    definitions
                            .byId(entry.relationId())
                            .filter(relation -> mayRead(call, relation))
                            .ifPresent(relation -> rows.add(Arrays.asList(
                                    relation.header().name(),
                                    error.origin(),
                                    error.column(),
                                    error.reason(),
                                    error.payload(),
                                    Instant.ofEpochMilli(entry.seenMillis()))));
                }
            }
            case EPOCHS -> rows.addAll(new SinkReports(call).epochs());
            case MAINTAINER ->
                rows.add(Arrays.asList(
                        call.deployment().settings().deployment(),
                        call.maintenance().holder().orElse(null)));
        }
        return JavaValues.inserts(columns.types(), rows);
    }

    /** An error shows the values of its relation, and those of its inputs. */
    private static boolean mayRead(Call call, Definition definition) {
        Schema columns = definition instanceof Definition.Relation relation
                ? relation.columns()
                : ((Definition.Computed) definition).plan().schema();
        try {
            call.access()
                    .checkSelect(
                            definition.header().schema(), definition.header().name(), Set.copyOf(columns.names()));
            // A table that a connector fills has no input but its own source.
            if (definition instanceof Definition.Computed computed
                    && definition.kind() != ObjectKind.TABLE
                    && call.isRestricted()) {
                call.authorized(computed.plan());
            }
            return true;
        } catch (RuntimeException refused) {
            // Each host refuses with exceptions of its own, and a check that fails must not show the values.
            return false;
        }
    }

    /** The word for a relation's status. One that nothing reads or writes is idle. */
    public static String statusOf(Definition definition, Overview overview, boolean maintained) {
        Status status = overview.statuses().get(definition.id());
        boolean job = definition instanceof Definition.Computed;
        if (definition.header().paused()) {
            return "paused";
        }
        if (status == null || !maintained) {
            return job ? (maintained ? "backfilling" : "stopped") : "idle";
        }
        return status.phase().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private static List<@Nullable Object> relationRow(
            Deployment deployment, Definition definition, Overview overview, boolean maintained) {
        Status status = maintained ? overview.statuses().get(definition.id()) : null;
        String error = status == null ? null : status.error();
        Long lag = null;
        if (status != null && (error == null || status.behindSinceMillis() != null)) {
            lag = status.lagMillis(deployment.nowMillis());
        }
        String metadata = overview.metadataLocations().get(definition.id());
        // Another catalog may hang, and this is where its user looks for the reason.
        boolean known = metadata != null || (status != null && status.phase() != Status.Phase.RUNNING);
        if (definition instanceof Definition.Stored stored && (stored.place().catalog() == null || !known)) {
            try {
                metadata = TableImage.of(deployment.tables().load(stored)).metadataLocation();
            } catch (FreshetException e) {
                error = error == null ? e.getMessage() : error;
            }
        }
        return Arrays.asList(
                definition.header().schema(),
                definition.header().name(),
                definition.kind().noun(),
                statusOf(definition, overview, maintained),
                overview.epochs().get(definition.id()),
                lag,
                metadata,
                error);
    }
}
