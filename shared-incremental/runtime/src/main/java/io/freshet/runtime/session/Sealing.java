package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.Access;
import io.freshet.runtime.definition.Secret;
import io.freshet.runtime.secret.Sealed;
import io.freshet.sql.parser.DefinitionText;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.SecretReference;
import io.freshet.sql.statement.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the passwords out of a statement before anything else sees it. Its options get {@link Sealed} values in their
 * place and in that of {@code SECRET name}, and its text, which is stored and shown, gets {@code '[hidden]'}.
 */
final class Sealing {
    static final String HIDDEN = "[hidden]";
    private static final Pattern PASSWORD_OPTION =
            Pattern.compile("(?i).*(password|secret|token|credentials?|key\\.pem|jaas\\.config)");
    private static final Pattern ADDRESS_OPTION = Pattern.compile("(?i).*(url|schema\\.registry)");
    private static final Pattern PASSWORD_IN_ADDRESS = Pattern.compile("(?i)password=|@");
    private static final Pattern LOGIN_OPTION = Pattern.compile("(.*\\.)?(user|username)|jdbc\\.url");

    private final Call call;

    Sealing(Call call) {
        this.call = call;
    }

    Statement.Create create(Statement.Create statement) {
        if (statement instanceof Statement.CreateSource source) {
            return new Statement.CreateSource(
                    source.name(),
                    source.ifNotExists(),
                    source.columns(),
                    source.primaryKey(),
                    options(source.options()),
                    format(source.format()),
                    source.keyNames(),
                    source.wildcard(),
                    source.includes());
        }
        if (statement instanceof Statement.CreateTable table) {
            return new Statement.CreateTable(
                    table.name(),
                    table.ifNotExists(),
                    table.columns(),
                    table.primaryKey(),
                    options(table.options()),
                    format(table.format()),
                    table.icebergEngine(),
                    table.keyNames(),
                    table.wildcard(),
                    table.includes(),
                    table.upstream());
        }
        if (statement instanceof Statement.CreateSink sink) {
            return new Statement.CreateSink(
                    sink.name(),
                    sink.ifNotExists(),
                    options(sink.options()),
                    format(sink.format()),
                    sink.query(),
                    sink.into());
        }
        if (statement instanceof Statement.CreateConnection connection) {
            return new Statement.CreateConnection(
                    connection.name(), connection.ifNotExists(), options(connection.options()));
        }
        return statement;
    }

    Statement.Alter alter(Statement.Alter statement) {
        return statement instanceof Statement.AlterOptions change
                ? new Statement.AlterOptions(change.kind(), change.name(), options(change.set()), change.reset())
                : statement;
    }

    /** A definition's text with an option set to a value that may be sealed. */
    DefinitionText show(DefinitionText text, String option, String value) {
        return Sealed.secretId(value)
                .map(id -> call.names().byId(id).header())
                .map(secret -> text.withSecret(option, new Name(secret.schema(), secret.name())))
                .orElseGet(() -> text.withOption(option, Sealed.is(value) ? HIDDEN : value));
    }

    String encrypt(String password) {
        Stream<String> stored = call.names().definitions().all().stream()
                .flatMap(definition -> definition instanceof Secret secret
                        ? Stream.of(secret.value())
                        : definition.header().options().values().stream());
        return call.deployment().vault().seal(password, stored, call::notice);
    }

    private @Nullable RowFormat format(@Nullable RowFormat format) {
        return format == null
                ? null
                : new RowFormat(
                        format.format(),
                        format.encoding(),
                        options(format.options()),
                        format.keyEncoding(),
                        options(format.keyOptions()));
    }

    private Map<String, String> options(Map<String, String> written) {
        Map<String, String> sealed = new LinkedHashMap<>(written);
        sealed.replaceAll(this::value);
        return sealed;
    }

    private String value(String option, String written) {
        Optional<Name> named = SecretReference.in(written);
        if (named.isPresent()) {
            // Any other option's value may be repeated by a message, a table's name or a server.
            if (!isPassword(option) && !LOGIN_OPTION.matcher(option).matches()) {
                throw invalid(option, "cannot be a secret; only passwords, keys, tokens, user names and jdbc.url can");
            }
            Secret secret = (Secret) call.names().require(named.get(), ObjectKind.SECRET, Access.Action.SHOW);
            return Sealed.fromSecret(secret.id(), secret.value());
        }
        if (written.indexOf(0) >= 0) {
            throw invalid(option, "cannot hold the character NUL");
        }
        if (written.isEmpty()
                || !(isPassword(option)
                        || (ADDRESS_OPTION.matcher(option).matches()
                                && PASSWORD_IN_ADDRESS.matcher(written).find()))) {
            return written;
        }
        call.showAs(hide(option, written));
        return encrypt(written);
    }

    private static boolean isPassword(String option) {
        return CatalogSpec.SECRET_OPTION_NAMES.contains(option)
                || PASSWORD_OPTION.matcher(option).matches();
    }

    private String hide(String option, String password) {
        DefinitionText text =
                new DefinitionText(call.text(), call.settings().context().dialect());
        if (text.hasOption(option)) {
            return text.withEvery(option, HIDDEN).text();
        }
        // A host's own statement may spell the option in another way.
        String literal = "'" + password.replace("'", "''") + "'";
        return call.text().contains(literal)
                ? call.text().replace(literal, "'" + HIDDEN + "'")
                : "-- The statement is not shown, as it holds a secret.";
    }

    private static FreshetException invalid(String option, String reason) {
        return new FreshetException(ErrorCode.INVALID_OPTION, "option \"" + option + "\" " + reason);
    }
}
