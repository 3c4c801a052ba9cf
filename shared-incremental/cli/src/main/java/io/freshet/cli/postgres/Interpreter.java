package io.freshet.cli.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Answer;
import io.freshet.runtime.ClientSession;
import io.freshet.runtime.Description;
import io.freshet.runtime.HostRelations;
import io.freshet.runtime.Parameter;
import io.freshet.runtime.Result;
import io.freshet.runtime.SessionContext;
import io.freshet.sql.parser.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one client's statements: those about the connection itself here, and all others in its session. */
final class Interpreter {
    private final PostgresService service;
    private final ClientSession session;
    private final ClientSettings settings;
    private final Transaction transaction = new Transaction();
    private final Consumer<@Nullable String> deallocator;

    /** The deallocator forgets the prepared statement of a name, or with none all of them. */
    Interpreter(PostgresService service, Map<String, String> startup, Consumer<@Nullable String> deallocator) {
        this.service = service;
        this.deallocator = deallocator;
        String user = requireNonNull(startup.get("user"));
        String database = startup.getOrDefault("database", user);
        SessionContext shell = SessionContext.SHELL;
        session = service.freshet()
                .newClientSession(
                        new SessionContext(
                                shell.dialect(),
                                shell.catalog(),
                                shell.schema(),
                                shell.timeZone(),
                                ImmutableSet.of(shell.catalog(), database),
                                service.access()),
                        service.limits().queryBytes());
        settings = new ClientSettings(session, user, database);
    }

    ClientSettings settings() {
        return settings;
    }

    boolean inTransaction() {
        return transaction.isOpen();
    }

    /** Any thread may call this. */
    void cancel() {
        session.cancel();
    }

    void closeCursors() {
        session.closeCursors();
    }

    Answer execute(Prepared statement, List<Parameter> parameters) {
        long start = System.nanoTime();
        boolean failed = true;
        try {
            Answer answer = statement.located(() -> statement.isQuery()
                    ? withCatalog(statement, (text, catalog) -> session.execute(text, parameters, catalog))
                    : command(statement, parameters));
            failed = false;
            return answer;
        } finally {
            service.count(System.nanoTime() - start, failed);
        }
    }

    Description describe(Prepared statement) {
        if (statement.declared().isEmpty() && !statement.mayReturnRows()) {
            return new Description(List.of(), Schema.of());
        }
        return statement.located(() -> settings.show(statement.tokens())
                .map(shown -> new Description(List.of(), shown.schema()))
                .orElseGet(() -> withCatalog(
                        statement, (text, catalog) -> session.describe(text, statement.declared(), catalog))));
    }

    private <T> T withCatalog(Prepared statement, BiFunction<String, @Nullable HostRelations, T> action) {
        if (!statement.isQuery() || !CatalogSyntax.isUsedBy(statement.tokens())) {
            return action.apply(statement.text(), null);
        }
        Tokens tokens = CatalogSyntax.respell(statement.text());
        try {
            return action.apply(tokens.text(), new SystemCatalog(service.freshet(), settings));
        } catch (FreshetException e) {
            throw tokens.relocate(e);
        }
    }

    private Answer command(Prepared statement, List<Parameter> parameters) {
        Tokens tokens = statement.tokens();
        Optional<Result> own = transaction
                .control(tokens)
                .or(() -> settings.change(tokens))
                .or(() -> discard(tokens))
                .map(tag -> Result.done(tag, List.of()))
                .or(() -> settings.show(tokens));
        if (own.isPresent()) {
            return Answer.of(own.get());
        }
        boolean writes = !statement.onlyReads()
                && Stream.of("set", "flush", "declare", "close").noneMatch(verb -> tokens.at(0, verb));
        if (writes) {
            transaction.checkWritable();
        }
        Answer answer = session.execute(statement.text(), parameters, null);
        if (writes) {
            transaction.wrote();
        }
        return answer;
    }

    private Optional<String> discard(Tokens tokens) {
        if (tokens.at(0, "deallocate")) {
            int name = tokens.at(1, "prepare") ? 2 : 1;
            deallocator.accept(tokens.at(name, "all") ? null : tokens.value(name));
            return Optional.of(tokens.at(name, "all") ? "DEALLOCATE ALL" : "DEALLOCATE");
        }
        if (tokens.at(0, "discard", "all")) {
            deallocator.accept(null);
            settings.resetAll();
            closeCursors();
            return Optional.of("DISCARD ALL");
        }
        return Optional.empty();
    }
}
