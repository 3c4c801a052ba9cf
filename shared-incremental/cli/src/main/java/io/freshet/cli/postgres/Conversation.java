package io.freshet.cli.postgres;

import com.google.common.collect.Maps;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Description;
import io.freshet.runtime.Parameter;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Answers one client's messages, of the simple and of the extended protocol, on one thread. */
final class Conversation implements AutoCloseable {
    private static final int MOST_PORTALS = 64;
    private static final long MOST_KEPT_CHARACTERS = 32 << 20;

    private final PostgresService service;
    private final Channel channel;
    private final Replies replies;
    private final Map<String, String> startup;
    private final Map<String, Prepared> statements = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();
    private final Interpreter interpreter;
    private final ResultMemory results;
    private long keptCharacters;
    private boolean skipsToSync;
    private volatile boolean running;
    private volatile boolean ended;
    private volatile @Nullable String cancellation;

    Conversation(PostgresService service, Channel channel, Replies replies, Map<String, String> startup) {
        this.service = service;
        this.channel = channel;
        this.replies = replies;
        this.startup = startup;
        interpreter = new Interpreter(service, startup, this::deallocate);
        results = service.resultMemory();
    }

    void begin(long key) {
        replies.authentication(0, "");
        interpreter.settings().start(startup);
        replies.send('K', out -> out.writeLong(key));
        ready();
        replies.flush();
    }

    /** Stops the running statement, if there is one. Any thread may call this. */
    void cancel(String reason) {
        if (running) {
            cancellation = reason;
            interpreter.cancel();
            // The session may not have begun the statement yet.
            Future<?> unused = channel.eventLoop().schedule(this::insist, 50, TimeUnit.MILLISECONDS);
        }
    }

    private void insist() {
        String reason = cancellation;
        if (reason != null) {
            cancel(reason);
        }
    }

    /** Stops the running statement and refuses any more. Any thread may call this. */
    void end() {
        ended = true;
        cancel("the connection is closing");
    }

    void handle(Message message) {
        if (message.type() == 'S') {
            skipsToSync = false;
            ready();
            return;
        }
        if (skipsToSync) {
            return;
        }
        if ("QPBDECH".indexOf(message.type()) < 0) {
            throw new Refusal(Refusal.PROTOCOL, "a message of type '" + message.type() + "' is not supported");
        }
        try {
            switch (message.type()) {
                case 'Q' -> query(message.string());
                case 'P' -> parse(message);
                case 'B' -> bind(message);
                case 'D' -> describe((char) message.body().get(), message.string());
                case 'E' -> execute(message.string(), message.body().getInt());
                case 'C' -> close((char) message.body().get(), message.string());
                default -> replies.flush();
            }
        } catch (RuntimeException e) {
            replies.error(Refusal.of(e));
            skipsToSync = message.type() != 'Q';
        }
        if (message.type() == 'Q') {
            ready();
        }
    }

    private void ready() {
        if (!interpreter.inTransaction()) {
            closePortals();
        }
        interpreter
                .settings()
                .report((name, value) -> replies.send('S', out -> Replies.string(Replies.string(out, name), value)));
        replies.send('Z', out -> out.writeByte(interpreter.inTransaction() ? 'T' : 'I'));
    }

    private void query(String text) {
        Prepared.split(text, new int[0]).forEachRemaining(statement -> {
            try (Portal portal = new Portal(results, statement, List.of(), Formats.TEXT)) {
                run(portal, Long.MAX_VALUE, true);
            }
        });
    }

    private void parse(Message message) {
        String name = message.string();
        String text = message.string();
        int[] oids = new int[message.count()];
        Arrays.setAll(oids, index -> message.body().getInt());
        if (!name.isEmpty() && statements.containsKey(name)) {
            throw new Refusal("42P05", "prepared statement \"" + name + "\" already exists");
        }
        deallocate(name);
        Iterator<Prepared> found = Prepared.split(text, oids);
        Prepared statement = found.next();
        if (found.hasNext()) {
            throw new Refusal("42601", "a prepared statement cannot hold several commands");
        }
        keep(name.isEmpty() ? 0 : name.length() + statement.size());
        statements.put(name, statement);
        replies.send('1');
    }

    /** Forgets a prepared statement; with no name, all that have one. */
    private void deallocate(@Nullable String name) {
        if (name == null) {
            List.copyOf(statements.keySet()).stream()
                    .filter(key -> !key.isEmpty())
                    .forEach(this::deallocate);
            return;
        }
        Prepared statement = statements.remove(name);
        keptCharacters -= statement == null || name.isEmpty() ? 0 : name.length() + statement.size();
    }

    private void keep(long characters) {
        if (keptCharacters + characters > MOST_KEPT_CHARACTERS) {
            throw new Refusal(
                    Refusal.LIMIT,
                    "this connection's prepared statements and portals exceed the limit of %d MiB; close some"
                            .formatted(MOST_KEPT_CHARACTERS >> 20));
        }
        keptCharacters += characters;
    }

    private void bind(Message message) {
        String name = message.string();
        Prepared statement = statement(message.string());
        Formats formats = message.formats();
        int count = message.count();
        formats.check(count, "parameters");
        if (count != statement.declared().size()) {
            throw new Refusal(
                    Refusal.PROTOCOL,
                    "the statement takes %d parameters, not %d"
                            .formatted(statement.declared().size(), count));
        }
        List<Parameter> parameters = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            ByteBuffer value = Message.field(message.body());
            if (formats.isBinary(index) && statement.oid(index) == 0) {
                statement.described(interpreter.describe(statement));
            }
            String text = value == null
                    ? null
                    : formats.isBinary(index) ? BinaryValues.toText(statement.oid(index), value) : Message.text(value);
            parameters.add(statement.parameter(index, text));
        }
        closePortal(name);
        if (portals.size() >= MOST_PORTALS) {
            throw new Refusal(Refusal.LIMIT, "a connection may have at most " + MOST_PORTALS + " open portals");
        }
        Portal portal = new Portal(results, statement, parameters, message.formats());
        keep(name.isEmpty() ? 0 : name.length() + portal.size());
        portals.put(name, portal);
        replies.send('2');
    }

    private void describe(char target, String name) {
        if (target == 'S') {
            Prepared statement = statement(name);
            Description description = interpreter.describe(statement);
            statement.described(description);
            replies.send('t', out -> {
                out.writeShort(statement.declared().size());
                IntStream.range(0, statement.declared().size())
                        .map(statement::oid)
                        .forEach(out::writeInt);
            });
            replies.columns(description.columns(), Formats.TEXT);
            return;
        }
        Portal portal = portal(name);
        Schema columns = Schema.of();
        if (portal.statement().onlyReads()) {
            portal.statement().forgetColumns();
            columns = watched(portal, () -> portal.start(interpreter));
        } else if (portal.statement().mayReturnRows()) {
            columns = interpreter.describe(portal.statement()).columns();
            portal.formats().check(columns.size(), "columns");
        }
        replies.columns(columns, portal.formats());
    }

    private void execute(String name, int most) {
        run(portal(name), most > 0 ? most : Long.MAX_VALUE, false);
    }

    private void run(Portal portal, long most, boolean describes) {
        if (portal.statement().tokens().size() == 0) {
            replies.send('I');
            return;
        }
        watched(portal, () -> {
            Schema columns = portal.start(interpreter);
            if (describes && columns.size() > 0) {
                replies.columns(columns, portal.formats());
            }
            // What has changed something is done, and must not be reported as cancelled.
            boolean cancellable = portal.statement().isQuery();
            portal.send(most, replies, interpreter.settings().timeZone(), () -> {
                if (cancellable) {
                    checkCancelled();
                }
                replies.pace(service.limits().patience());
            });
            return columns;
        });
    }

    /** Does work that the client or its statement_timeout may cancel. A portal that fails is forgotten. */
    private Schema watched(Portal portal, Supplier<Schema> work) {
        long timeout = interpreter.settings().timeoutMillis();
        cancellation = null;
        running = true;
        Future<?> timer = timeout == 0
                ? null
                : channel.eventLoop()
                        .schedule(
                                () -> cancel("the statement ran longer than statement_timeout"),
                                timeout,
                                TimeUnit.MILLISECONDS);
        try {
            checkCancelled();
            return work.get();
        } catch (RuntimeException e) {
            List.copyOf(Maps.filterValues(portals, portal::equals).keySet()).forEach(this::closePortal);
            Refusal refusal = Refusal.of(e);
            String reason = cancellation;
            throw reason != null && refusal.state().equals(Refusal.CANCELLED)
                    ? new Refusal(Refusal.CANCELLED, reason)
                    : refusal;
        } finally {
            running = false;
            if (timer != null) {
                timer.cancel(false);
            }
        }
    }

    private void checkCancelled() {
        if (cancellation != null || ended) {
            throw new Refusal(Refusal.CANCELLED, "the statement was cancelled");
        }
    }

    private void close(char target, String name) {
        if (target == 'S') {
            deallocate(name);
        } else {
            closePortal(name);
        }
        replies.send('3');
    }

    private void closePortal(String name) {
        Portal portal = portals.remove(name);
        if (portal != null) {
            keptCharacters -= name.isEmpty() ? 0 : name.length() + portal.size();
            portal.close();
        }
    }

    private Prepared statement(String name) {
        Prepared statement = statements.get(name);
        if (statement == null) {
            throw new Refusal("26000", "prepared statement \"" + name + "\" does not exist");
        }
        return statement;
    }

    private Portal portal(String name) {
        Portal portal = portals.get(name);
        if (portal == null) {
            throw new Refusal("34000", "portal \"" + name + "\" does not exist");
        }
        return portal;
    }

    @Override
    public void close() {
        closePortals();
        interpreter.closeCursors();
    }

    private void closePortals() {
        List.copyOf(portals.keySet()).forEach(this::closePortal);
    }
}
