package io.freshet.trino;

import io.freshet.engine.FreshetException;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import java.util.function.Supplier;

/** The way from Trino into the library: with the plugin's class loader, and with failures in Trino's codes. */
final class Calls {
    static final ClassLoader LOADER = Calls.class.getClassLoader();

    private Calls() {}

    static <T> T get(Supplier<T> work) {
        try (ThreadContextClassLoader ignored = new ThreadContextClassLoader(LOADER)) {
            return work.get();
        } catch (FreshetException e) {
            // A refusal by Trino's access control, or by this plugin, comes back wrapped.
            if (e.getCause() instanceof TrinoException refusal
                    && refusal.getErrorCode().getType() == ErrorType.USER_ERROR) {
                throw refusal;
            }
            throw new TrinoException(FreshetErrorCode.of(e), e.getMessage(), e);
        }
    }

    static void run(Runnable work) {
        get(() -> {
            work.run();
            return true;
        });
    }
}
