package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import io.airlift.slice.Slices;
import io.freshet.runtime.Progress;
import io.freshet.runtime.Session;
import io.freshet.runtime.SessionContext;
import io.freshet.sql.Dialect;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaRoutineName;
import io.trino.spi.procedure.Procedure;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code system.execute} and {@code system.flush}. */
final class FreshetProcedures {
    private static final String SCHEMA = "system";
    private static final long CANCEL_CHECK_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final FreshetRuntime runtime;
    private final Policy policy;
    private final Notices notices;

    @Inject
    FreshetProcedures(FreshetRuntime runtime, Policy policy, Notices notices) {
        this.runtime = runtime;
        this.policy = policy;
        this.notices = notices;
    }

    Set<Procedure> all() {
        MethodType flush = MethodType.methodType(void.class, ConnectorSession.class, ConnectorAccessControl.class);
        try {
            return Set.of(
                    new Procedure(
                            SCHEMA, "flush", List.of(), MethodHandles.lookup().bind(this, "flush", flush)),
                    new Procedure(
                            SCHEMA,
                            "execute",
                            List.of(
                                    new Procedure.Argument("SCRIPT", VARCHAR),
                                    new Procedure.Argument(
                                            "SCHEMA", VARCHAR, false, Slices.utf8Slice(SessionContext.SHELL.schema()))),
                            MethodHandles.lookup()
                                    .bind(this, "execute", flush.appendParameterTypes(String.class, String.class))));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    void flush(ConnectorSession session, ConnectorAccessControl control) {
        run(session, control, "flush", "FLUSH", SessionContext.SHELL.schema());
    }

    void execute(
            ConnectorSession session,
            ConnectorAccessControl control,
            @Nullable String script,
            @Nullable String schema) {
        if (script == null || schema == null || schema.isEmpty()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "The script cannot be NULL, and the schema can be neither NULL nor empty");
        }
        run(session, control, "execute", script, schema.toLowerCase(Locale.ROOT));
    }

    /** Runs statements until one fails. Those before it stay done. */
    private void run(
            ConnectorSession session, ConnectorAccessControl control, String procedure, String script, String schema) {
        UserAccess access = new UserAccess(policy, control, runtime);
        Session running = runtime.newSession(session, Dialect.POSTGRES, runtime.catalogName(), schema, access);
        SchemaRoutineName routine = new SchemaRoutineName(SCHEMA, procedure);
        AtomicLong checked = new AtomicLong(System.nanoTime());
        Consumer<Progress> stopIfCancelled = progress -> {
            if (System.nanoTime() - checked.get() > CANCEL_CHECK_NANOS) {
                checked.set(System.nanoTime());
                if (!access.isRunning(routine)) {
                    running.cancel();
                }
            }
        };
        try {
            runAll(session, running, procedure, script, () -> access.isRunning(routine), stopIfCancelled);
        } finally {
            Calls.run(running::closeCursors);
        }
    }

    private void runAll(
            ConnectorSession session,
            Session running,
            String procedure,
            String script,
            BooleanSupplier wanted,
            Consumer<Progress> stopIfCancelled) {
        for (ScriptStatement statement : ScriptSplitter.split(script)) {
            if (!wanted.getAsBoolean()) {
                throw new TrinoException(
                        StandardErrorCode.USER_CANCELED, "The script was cancelled before line " + statement.line());
            }
            try {
                notices.add(session, Calls.get(() -> running.execute(statement, stopIfCancelled)), running.timeZone());
            } catch (TrinoException e) {
                boolean placed = procedure.equals("flush") || e.getRawMessage().startsWith("line ");
                throw placed
                        ? e
                        : new TrinoException(e::getErrorCode, "line " + statement.line() + ": " + e.getRawMessage(), e);
            }
        }
    }
}
