package io.freshet.runtime.session;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.capture.UpstreamTable;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Spools;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** What statements do to the databases that tables follow. */
final class Captures {
    /** Types in which two values of another may become one. */
    private static final Set<Kind> INEXACT = Set.of(Kind.REAL, Kind.DOUBLE, Kind.JSONB);

    private final Call call;

    Captures(Call call) {
        this.call = call;
    }

    void requireUnclaimed(Definitions definitions, LogSource log) {
        log.claim()
                .ifPresent(claim -> definitions.logs().forEach(other -> {
                    try (LogSource theirs = open(other)) {
                        if (theirs.claim().equals(log.claim())) {
                            throw new FreshetException(
                                    ErrorCode.ALREADY_EXISTS, other.title() + " already uses " + claim);
                        }
                    }
                }));
    }

    /** The upstream table that now has the capture's name, or else the capture's own under its new name. */
    static UpstreamTable lookUpAgain(LogSource log, Capture capture) {
        return find(log, capture.table().name())
                .or(() -> find(log, capture.table().identity()))
                .orElseGet(() -> log.describe(capture.table().name()));
    }

    /** Tries a source's options on its database, which must have at least one of its tables. */
    static void checkReaches(LogSource log, List<ViewDefinition> tables) {
        List<Capture> captures =
                tables.stream().flatMap(table -> table.capture().stream()).toList();
        if (!captures.isEmpty()
                && captures.stream()
                        .allMatch(capture -> find(log, capture.table().name()).isEmpty())) {
            lookUpAgain(log, captures.get(0));
        }
    }

    private static Optional<UpstreamTable> find(LogSource log, String name) {
        try {
            return Optional.of(log.describe(name));
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.NOT_FOUND) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** The upstream column that a declared one takes its values from. */
    static UpstreamColumn requireFit(UpstreamTable table, Field declared) {
        UpstreamColumn column = table.column(declared.name())
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.NOT_FOUND,
                        "the log of upstream table %s has no column \"%s\"%s"
                                .formatted(
                                        table.name(),
                                        declared.name(),
                                        Spelling.hint(declared.name(), table.columnNames()))));
        boolean mergesKeys = table.key().contains(column.name())
                && INEXACT.contains(declared.type().kind())
                && !declared.type().equals(column.type());
        if (mergesKeys || !fits(column.type(), declared.type())) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "column \"%s\" of upstream table %s is %s, which %s cannot hold; declare it as %s or VARCHAR"
                            .formatted(
                                    column.name(), table.name(), column.nativeType(), declared.type(), column.type()));
        }
        return column;
    }

    /** Whether the text of one type means the same as the other. A number that is too large is reported when it comes. */
    private static boolean fits(Type upstream, Type declared) {
        return switch (declared.kind()) {
            case VARCHAR -> true;
            case ARRAY -> upstream.kind() == Kind.ARRAY && fits(upstream.element(), declared.element());
            case TINYINT, SMALLINT, INTEGER, BIGINT ->
                upstream.isInteger() || (upstream.kind() == Kind.DECIMAL && upstream.scale() == 0);
            case REAL, DOUBLE, DECIMAL -> upstream.isNumeric();
            case JSONB -> upstream.kind() == Kind.JSONB || upstream.kind() == Kind.VARCHAR;
            case BOOLEAN -> upstream.kind() == Kind.BOOLEAN || upstream.kind() == Kind.TINYINT;
            case TIMESTAMP, TIMESTAMPTZ -> upstream.kind() == Kind.TIMESTAMP || upstream.kind() == Kind.TIMESTAMPTZ;
            default -> upstream.kind() == declared.kind();
        };
    }

    /**
     * Copies anew the upstream table of a table, or those of all the tables of a shared source. Each shows its old rows
     * until it has caught up, and then only the difference is written and passed on.
     */
    void resnapshot(Definition target) {
        Definitions before = call.names().definitions();
        List<ViewDefinition> tables =
                target instanceof ViewDefinition table ? List.of(table) : before.capturesOf(target.id());
        Map<ViewDefinition, ViewDefinition> renewed = Maps.toMap(tables, table -> renewed(table, before));
        call.deployment().control().define(current -> {
            if (!current.all().containsAll(tables)) {
                throw new FreshetException(
                        ErrorCode.CONFLICT, "another statement is changing " + target.title() + "; try again");
            }
            Definitions result = current;
            for (ViewDefinition table : renewed.values()) {
                result = result.replacing(table, List.of());
            }
            return result;
        });
        if (!tables.isEmpty()) {
            new Registry(call).await(tables);
        }
    }

    private ViewDefinition renewed(ViewDefinition table, Definitions definitions) {
        Capture old = table.capture()
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        table.title() + " follows no database, so it takes no RESNAPSHOT"));
        try (LogSource log =
                open((SourceDefinition) definitions.require(table.inputs().get(0)))) {
            UpstreamTable upstream = lookUpAgain(log, old);
            table.columns().fields().forEach(field -> requireFit(upstream, field));
            if (!Set.copyOf(upstream.key()).equals(Set.copyOf(old.table().key()))) {
                throw new FreshetException(
                        ErrorCode.CONFLICT,
                        "upstream table %s has another primary key now, so %s must be created anew"
                                .formatted(upstream.name(), table.title()));
            }
            log.admit(upstream);
            // A column that has been added meanwhile stays unknown, so that the copy brings it.
            List<UpstreamColumn> known = upstream.columns().stream()
                    .filter(column -> old.table().column(column.name()).isPresent())
                    .toList();
            return table.capturing(new Capture(
                    UUID.randomUUID().toString(),
                    new UpstreamTable(
                            upstream.name(),
                            upstream.identity(),
                            known,
                            old.table().key()),
                    table.columns(),
                    old.evolves()));
        }
    }

    /** Frees what definitions that have been dropped held in their databases and in the warehouse. */
    void dropped(List<Definition> gone) {
        Definitions before = call.names().definitions();
        Definitions after = call.deployment().control().latest().definitions();
        for (SourceDefinition source : before.logs()) {
            if (after.byId(source.id()).isEmpty()) {
                release(source);
            } else {
                before.capturesOf(source.id()).stream()
                        .filter(gone::contains)
                        .forEach(table -> dismiss(source, table.capture().orElseThrow()));
            }
        }
    }

    void release(SourceDefinition source) {
        attempt(source, LogSource::release);
        Spools.delete(call.deployment(), source.id());
    }

    void dismiss(SourceDefinition source, Capture capture) {
        boolean shared = call.deployment().control().latest().definitions().capturesOf(source.id()).stream()
                .anyMatch(other -> other.capture()
                        .orElseThrow()
                        .table()
                        .identity()
                        .equals(capture.table().identity()));
        if (!shared) {
            attempt(source, log -> log.dismiss(capture.table()));
        }
    }

    /** A database that is down must not stand in the way of a DROP. */
    private void attempt(SourceDefinition source, Consumer<LogSource> action) {
        try (LogSource log = open(source)) {
            action.accept(log);
        } catch (FreshetException e) {
            call.notice(FreshetException.describe(e));
        }
    }

    private LogSource open(SourceDefinition source) {
        return (LogSource) call.deployment().connectors().open(source.spec());
    }
}
