package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.PlainView;
import io.freshet.runtime.definition.SqlFunction;
import io.freshet.sql.Selection;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CREATE of plain views and SQL functions. Each is planned once, to check it and to learn what it uses. */
final class Expansions {
    private final Call call;

    Expansions(Call call) {
        this.call = call;
    }

    Result view(Statement.CreatePlainView statement) {
        Definition old = replaced(ObjectKind.VIEW, statement.name(), statement.orReplace());
        Definition.Header header = new Registry(call).header(ObjectKind.VIEW, statement.name(), Map.of(), old);
        Selection selection = call.planner(false).select(statement.query());
        Schema columns =
                new Schema(call.authorized(selection.plan()).schema().fields().subList(0, selection.visibleColumns()));
        if (Set.copyOf(columns.names()).size() < columns.size()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "two of the view's columns have one name; give each an alias of its own");
        }
        return add(
                new PlainView(
                        header, statement.text(), call.settings().timeZone().getId(), columns),
                old);
    }

    Result function(Statement.CreateFunction statement) {
        Definition old = replaced(ObjectKind.FUNCTION, statement.name(), statement.orReplace());
        Definition.Header header = new Registry(call).header(ObjectKind.FUNCTION, statement.name(), Map.of(), old);
        SqlFunction function = new SqlFunction(
                header,
                statement.body(),
                call.settings().timeZone().getId(),
                statement.parameters(),
                statement.result());
        call.authorized(call.planner(false)
                .check(new StoredFunction(function.stored(), function.parameters(), function.result())));
        return add(function, old);
    }

    private @Nullable Definition replaced(ObjectKind kind, Name name, boolean orReplace) {
        return orReplace && call.names().find(name).isPresent()
                ? call.names().requireDefined(name, kind, Access.Action.DROP)
                : null;
    }

    /** What uses the old one has its text in a plan or relies on its columns, so only an unused one is replaced. */
    private Result add(Definition unlinked, @Nullable Definition old) {
        Definition definition =
                unlinked.named(unlinked.header().using(call.names().used(Definition.class)));
        call.deployment().control().define(definitions -> {
            Definitions rest = definitions;
            if (old != null) {
                Stream.concat(
                                definitions.dependents(old.id()).stream(),
                                Stream.of(definition)
                                        .filter(own -> own.dependencies().contains(old.id())))
                        .findFirst()
                        .ifPresent(user -> {
                            throw new FreshetException(
                                    ErrorCode.HAS_DEPENDENTS,
                                    "cannot replace " + old.title() + ", which is used by " + user.title());
                        });
                rest = definitions.without(old.id());
            }
            rest.requireFree(definition.header().schema(), definition.header().name());
            return rest.with(definition, List.of());
        });
        return call.done("CREATE " + definition.kind().noun().toUpperCase(Locale.ROOT));
    }
}
