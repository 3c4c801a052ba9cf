package io.freshet.runtime.session;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.Secret;
import io.freshet.runtime.secret.Sealed;
import io.freshet.sql.parser.DefinitionText;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** CREATE SECRET and ALTER SECRET. */
final class Secrets {
    private static final String BACKEND = "backend";

    private final Call call;

    Secrets(Call call) {
        this.call = call;
    }

    Result create(Statement.CreateSecret statement) {
        Registry registry = new Registry(call);
        Definition.Header header = registry.header(ObjectKind.SECRET, statement.name(), Map.of(), null);
        registry.add(secret(header, statement.options(), statement.value()));
        return call.done("CREATE SECRET");
    }

    /** All that use the secret get its new value in the same commit. Nothing tries it first, so it may precede the server's change. */
    Result alter(Statement.AlterSecret statement) {
        Definition old = call.names().requireDefined(statement.name(), ObjectKind.SECRET, Access.Action.ALTER);
        Map<String, String> options = new HashMap<>(old.header().options());
        options.putAll(statement.options());
        Secret secret = secret(old.header(), options, statement.value());
        for (Definition user : call.names().definitions().all()) {
            Map<String, String> uses = Maps.filterValues(
                    user.header().options(), value -> Sealed.secretId(value).equals(Optional.of(old.id())));
            call.checkLocations(Maps.transformValues(uses, former -> secret.value()));
        }
        call.deployment().control().define(current -> {
            if (!current.all().contains(old)) {
                throw new FreshetException(
                        ErrorCode.CONFLICT, "another statement is changing " + old.title() + "; try again");
            }
            return new Definitions(
                    current.all().stream()
                            .map(user -> user.equals(old)
                                    ? secret
                                    : Sealed.renewed(user, Definition.class, secret.id(), secret.value()))
                            .toList(),
                    current.unowned());
        });
        return call.done("ALTER SECRET");
    }

    private Secret secret(Definition.Header header, Map<String, String> given, String value) {
        Options options = new Options("secret \"" + header.name() + "\"", given);
        options.allowOnly(Set.of(BACKEND));
        String backend = options.choice(BACKEND, "meta", "env").orElse("meta");
        boolean variable = backend.equals("env");
        String sealed = variable ? call.deployment().vault().sealVariable(value) : new Sealing(call).encrypt(value);
        String sql = "CREATE SECRET %s WITH (backend = '%s') AS '%s'"
                .formatted(
                        DefinitionText.spell(
                                new Name(header.schema(), header.name()),
                                header.wording().dialect()),
                        backend,
                        variable ? value : Sealing.HIDDEN);
        return new Secret(
                new Definition.Header(
                        header.id(),
                        header.schema(),
                        header.name(),
                        sql,
                        header.wording(),
                        List.of(),
                        Map.of(BACKEND, backend),
                        false),
                sealed);
    }
}
