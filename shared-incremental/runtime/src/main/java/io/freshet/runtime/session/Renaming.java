package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** ALTER … RENAME TO. A view's or table's Iceberg table is renamed with it; a sink's is not. */
final class Renaming {
    private final Call call;
    private final Deployment deployment;

    Renaming(Call call) {
        this.call = call;
        deployment = call.deployment();
    }

    Result rename(Statement.Rename statement) {
        Definition old = call.names().requireDefined(statement.name(), statement.kind(), Access.Action.ALTER);
        Name name = new Name(
                statement.newName().schemaOr(old.header().schema()),
                statement.newName().name());
        Definition.Header header = old.header()
                .named(
                        new Registry(call)
                                .header(old.kind(), name, Map.of(), null)
                                .schema(),
                        name.name());
        Definition renamed = old.named(header);
        if (renamed instanceof Definition.Located moving && moving.place().former() != null) {
            requireRenames("rename " + old.title(), moving.place());
            if (deployment.tables().find(moving.place()).isPresent()) {
                throw new FreshetException(ErrorCode.ALREADY_EXISTS, "table \"" + moving.place() + "\" already exists");
            }
        }
        deployment.control().define(definitions -> {
            if (!definitions.all().contains(old)
                    || (old instanceof Definition.Located located
                            && located.place().former() != null)) {
                throw new FreshetException(
                        ErrorCode.CONFLICT, "another statement is changing " + old.title() + "; try again");
            }
            for (Definition user : definitions.all()) {
                if (user.dependencies().contains(old.id()) && user.needsNameOf(old.id())) {
                    throw new FreshetException(
                            ErrorCode.HAS_DEPENDENTS,
                            "cannot rename " + old.title() + ", which " + user.title() + " knows by its name");
                }
            }
            definitions.requireFree(header.schema(), header.name());
            return definitions.replacing(renamed, List.of());
        });
        finish(old.id());
        return call.done("ALTER " + old.kind().noun().toUpperCase(Locale.ROOT));
    }

    /** Moves a definition's table. The jobs that use it go back to the last checkpoint to open it anew, so this waits for them. */
    void finish(String id) {
        if (!deployment.finishMove(id) || call.maintenance().holder().isEmpty()) {
            return;
        }
        List<String> ids = new ArrayList<>(List.of(id));
        deployment.control().latest().definitions().dependents(id).forEach(dependent -> ids.add(dependent.id()));
        try {
            call.maintenance().await(new Goal(Goal.Aim.CATCH_UP, ids), call);
        } catch (FreshetException e) {
            call.notice("the new name holds, but a view is not up to date: " + e.getMessage());
        }
    }

    void requireRenames(String action) {
        requireRenames(action, new TablePlace(null, "", ""));
    }

    private void requireRenames(String action, TablePlace place) {
        if (Objects.requireNonNullElse(place.catalog(), deployment.settings().catalog())
                        .flavor()
                == CatalogSpec.Flavor.STORAGE) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "cannot " + action + ", as a storage catalog cannot rename tables; drop it and create it again");
        }
    }
}
