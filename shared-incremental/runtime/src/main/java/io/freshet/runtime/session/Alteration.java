package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.source.Source;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.parser.DefinitionText;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** ALTER of a source, table, sink or connection. It changes the definition in place, so all state is kept. */
final class Alteration {
    private final Call call;
    private final Definition target;

    private Alteration(Call call, Definition target) {
        this.call = call;
        this.target = target;
    }

    static Result run(Statement.Alter statement, Call call) {
        // A source's messages say ALTER SOURCE, also where it is a table's own.
        boolean ownSource = statement.kind() == ObjectKind.SOURCE
                && call.names().find(statement.name()).orElse(null) instanceof ViewDefinition table
                && table.kind() == ObjectKind.TABLE
                && table.ownSource().isPresent();
        Alteration alteration = new Alteration(
                call,
                call.names()
                        .requireDefined(
                                statement.name(),
                                ownSource ? ObjectKind.TABLE : statement.kind(),
                                Access.Action.ALTER));
        if (statement instanceof Statement.AlterOptions options) {
            new OptionChange(alteration, options).apply();
        } else if (statement instanceof Statement.AddColumn column) {
            new ColumnChange(alteration).add(column);
        } else if (statement instanceof Statement.DropColumn column) {
            new ColumnChange(alteration).drop(column);
        } else if (statement instanceof Statement.Resume resume) {
            alteration.resume(resume.recovery());
        } else {
            alteration.setPaused(true);
        }
        return call.done("ALTER " + Ascii.toUpperCase(statement.kind().noun()));
    }

    Call call() {
        return call;
    }

    Definition target() {
        return target;
    }

    /** The target itself if it is a source, or the source that it alone reads. */
    Optional<SourceDefinition> source() {
        return target instanceof ViewDefinition table
                ? table.ownSource()
                : Optional.of(target).filter(SourceDefinition.class::isInstance).map(SourceDefinition.class::cast);
    }

    /** The target's header with other options, and its statement changed to match. */
    Definition.Header header(Map<String, String> options, UnaryOperator<DefinitionText> edit) {
        Definition.Header old = target.header();
        String sql = edit.apply(new DefinitionText(old.sql(), old.wording().dialect()))
                .text();
        return new Definition.Header(
                old.id(), old.schema(), old.name(), sql, old.wording(), old.uses(), options, old.paused());
    }

    /** Puts a new form of the target in its place, together with what follows from that for other definitions. */
    Definitions redefine(Definition changed, UnaryOperator<Definitions> consequences) {
        return call.deployment().control().define(current -> {
            if (!current.all().contains(target)) {
                throw new FreshetException(
                        ErrorCode.CONFLICT, "another statement is changing " + target.title() + "; try again");
            }
            return consequences.apply(current.replacing(changed, List.of()));
        });
    }

    /** Waits until the maintainer, if there is one, has met a goal. The change holds even if it cannot. */
    void await(Goal.Aim aim, List<String> ids) {
        try {
            if (call.maintenance().holder().isPresent()) {
                call.maintenance().await(new Goal(aim, ids), call);
            }
        } catch (FreshetException e) {
            call.notice(target.title() + " is altered, but " + e.getMessage());
        }
    }

    FreshetException refusal(ErrorCode code, String reason) {
        return new FreshetException(code, "cannot alter " + target.title() + ": " + reason);
    }

    /** The refusal for a table that reads a source that is not its own, or none. */
    FreshetException hasNoSource() {
        return refusal(
                ErrorCode.INVALID_STATEMENT,
                target instanceof ViewDefinition table
                        ? "it is read from "
                                + call.names().byId(table.inputs().get(0)).title() + ", so alter that"
                        : "it has no connector");
    }

    private void setPaused(boolean paused) {
        if (target.kind() == ObjectKind.TABLE && source().isEmpty()) {
            throw hasNoSource();
        }
        Definition.Header header = target.header().withPaused(paused);
        if (target instanceof ViewDefinition table) {
            SourceDefinition own = source().orElseThrow();
            redefine(
                    table.named(header, table.place())
                            .withFeed(requireNonNull(table.feed())
                                    .withSource(own.named(own.header().withPaused(paused)))),
                    same -> same);
        } else {
            redefine(target.named(header), same -> same);
        }
        await(Goal.Aim.PAUSE, List.of(target.id()));
    }

    private void resume(Statement.Resume.Recovery recovery) {
        boolean followsLog = source().map(source -> source.form() == SourceDefinition.Form.LOG)
                .orElse(target instanceof ViewDefinition);
        if (recovery == Statement.Resume.Recovery.RESNAPSHOT && !followsLog) {
            throw refusal(ErrorCode.INVALID_STATEMENT, "it follows no database, so it takes no RESNAPSHOT");
        }
        if (recovery == Statement.Resume.Recovery.SKIP_LOST && (followsLog || source().isEmpty())) {
            throw refusal(
                    ErrorCode.INVALID_STATEMENT,
                    followsLog
                            ? "without the lost changes it would differ from its database for good; use RESUME RESNAPSHOT"
                            : "it holds all its rows, so there is nothing to skip");
        }
        if (recovery != Statement.Resume.Recovery.NONE) {
            call.maintenance().requireMaintainer();
        }
        if (recovery == Statement.Resume.Recovery.NONE || target.header().paused()) {
            setPaused(false);
        }
        if (recovery == Statement.Resume.Recovery.RESNAPSHOT) {
            call.refreshNames();
            new Captures(call).resnapshot(call.names().byId(target.id()));
        } else if (recovery == Statement.Resume.Recovery.SKIP_LOST) {
            skipLost(source().orElseThrow());
        }
    }

    /** A job that is behind holds its new position durably only once it has caught up. */
    private void skipLost(SourceDefinition source) {
        // Asking here first spares the maintainer the wait for a source that is down.
        try (Source reachable = call.deployment().connectors().open(source.spec())) {
            reachable.end();
        }
        String sourceId = source.id();
        call.maintenance().await(new Goal(Goal.Aim.SKIP_LOST, List.of(sourceId)), call);
        List<String> readers = call.names().definitions().ofType(Definition.Computed.class).stream()
                .filter(job -> job.inputs().contains(sourceId))
                .map(Definition::id)
                .toList();
        if (!readers.isEmpty()) {
            call.maintenance().await(new Goal(Goal.Aim.CATCH_UP, readers), call);
        }
    }
}
