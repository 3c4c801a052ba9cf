package io.freshet.runtime;

import com.google.common.collect.Lists;
import com.google.common.collect.MapMaker;
import io.freshet.iceberg.catalog.Transactions;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.junit.jupiter.api.function.Executable;

/** Stands between one process and its real catalog and files, where a test can fail any call before or after it takes effect. */
final class Faults {
    private static final Map<String, Faults> BY_ID = new MapMaker().weakValues().makeMap();
    private static final Set<String> CALLS = Set.of(
            "loadTable",
            "createTable",
            "dropTable",
            "renameTable",
            "createNamespace",
            "namespaceExists",
            "exists",
            "getLength",
            "refresh",
            "commit",
            "deleteFile",
            "deletePrefix",
            "listPrefix",
            "newStream",
            "create",
            "createOrOverwrite");

    /** Whether the process's catalogs offer the transactions that they have. */
    boolean transactional;

    private final Queue<Executable> underWay = new ArrayDeque<>();
    private final String id = UUID.randomUUID().toString();
    private volatile Consumer<String> hook = call -> {};
    private volatile boolean dead;

    Faults() {
        BY_ID.put(id, this);
    }

    /** Sets what runs before and after every call, such as "before commit public.v". It throws to fail the call. */
    void set(Consumer<String> newHook) {
        hook = newHook;
    }

    void heal() {
        hook = call -> {};
    }

    void die() {
        dead = true;
    }

    boolean dead() {
        return dead;
    }

    static UncheckedIOException injected(String call) {
        return new UncheckedIOException(new IOException("injected fault " + call));
    }

    /** Fails a call that has yet to take effect, and that does so at {@link #land}. */
    static UncheckedIOException late(String call) {
        return new Late(call);
    }

    /** Applies the oldest call that is late, if there is one and its target still takes it. */
    boolean land() {
        Executable call = underWay.poll();
        try {
            if (call != null) {
                call.execute();
            }
        } catch (Throwable refused) {
            // Its caller has long given up on the answer.
        }
        return call != null;
    }

    private void before(String call, Executable effect) {
        try {
            at("before " + call);
        } catch (Late e) {
            underWay.add(effect);
            throw e;
        }
    }

    void at(String call) {
        if (!dead) {
            hook.accept(call);
        }
        if (dead) {
            throw injected(call);
        }
    }

    Catalog wrap(Catalog catalog) {
        List<Class<?>> faces = Lists.newArrayList(Catalog.class, SupportsNamespaces.class, Closeable.class);
        if (transactional && catalog instanceof Transactions) {
            faces.add(Transactions.class);
        }
        return (Catalog) proxy(id, catalog, "", faces.toArray(Class<?>[]::new));
    }

    private static Object proxy(String id, Object target, String subject, Class<?>... interfaces) {
        return Proxy.newProxyInstance(Faults.class.getClassLoader(), interfaces, new Handler(id, target, subject));
    }

    private record Handler(String id, Object target, String subject) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            Faults faults = BY_ID.get(id);
            String call = method.getName() + " " + subject;
            boolean counts = CALLS.contains(method.getName());
            if (counts) {
                faults.before(call, () -> method.invoke(target, arguments));
            }
            Object result;
            try {
                result = method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            if (counts && !(result instanceof Closeable)) {
                faults.at("after " + call);
            }
            return wrapped(result, method.getReturnType(), faults);
        }

        private Object wrapped(Object result, Class<?> declared, Faults faults) {
            if (result instanceof Catalog.TableBuilder) {
                return proxy(id, result, "table", Catalog.TableBuilder.class);
            }
            if (result instanceof BaseTable table && !(target instanceof Catalog.TableBuilder)) {
                return new BaseTable(
                        (TableOperations) proxy(id, table.operations(), table.name(), TableOperations.class),
                        table.name());
            }
            if (result instanceof FileIO) {
                return proxy(id, result, "", SupportsPrefixOperations.class);
            }
            if (result instanceof InputFile file && declared == InputFile.class) {
                return proxy(id, file, file.location(), InputFile.class);
            }
            if (result instanceof OutputFile file) {
                return proxy(id, file, file.location(), OutputFile.class);
            }
            return result instanceof PositionOutputStream stream ? new Output(stream, faults, subject) : result;
        }
    }

    private static final class Late extends UncheckedIOException {
        private static final long serialVersionUID = 1L;

        Late(String call) {
            super(injected(call).getCause());
        }
    }

    private static final class Output extends PositionOutputStream {
        private final PositionOutputStream stream;
        private final Faults faults;
        private final String location;
        private boolean closed;

        Output(PositionOutputStream stream, Faults faults, String location) {
            this.stream = stream;
            this.faults = faults;
            this.location = location;
        }

        @Override
        public long getPos() throws IOException {
            return stream.getPos();
        }

        @Override
        public void write(int value) throws IOException {
            stream.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            stream.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            if (!closed) {
                closed = true;
                stream.close();
                try {
                    faults.at("before close " + location);
                } catch (UncheckedIOException e) {
                    spoil(e instanceof Late);
                    throw e;
                }
                faults.at("after close " + location);
            }
        }

        /** Leaves half of the file, as a disk may; or none until later, as an object store may. */
        private void spoil(boolean late) throws IOException {
            Path file = Path.of(location.replaceFirst("^file:(//)?", ""));
            if (Files.exists(file)) {
                byte[] content = Files.readAllBytes(file);
                if (late) {
                    Files.delete(file);
                    faults.underWay.add(() -> Files.write(file, content));
                } else {
                    Files.write(file, Arrays.copyOf(content, content.length / 2));
                }
            }
        }
    }
}
