package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Shows that the simulation can fail. Each {@link PlantedBug} is compiled from a copy of its source file, and schedules are
 * run with it until one fails that passes without it. {@code -Dplanted=all} runs this, as does a part of a bug's name.
 */
@EnabledIfSystemProperty(named = "planted", matches = ".+")
class PlantedBugsTest {
    static Stream<PlantedBug> bugs() {
        Pattern wanted = Pattern.compile(System.getProperty("planted").replace("all", ""));
        return Stream.of(PlantedBug.values())
                .filter(bug -> wanted.matcher(bug.name()).find());
    }

    @ParameterizedTest
    @MethodSource("bugs")
    @Timeout(value = 30, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    @Execution(ExecutionMode.CONCURRENT)
    void theSimulationCatches(PlantedBug bug, @TempDir Path folder) throws Exception {
        String source = bug.plantIn(folder).toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-nowarn", "-d", folder.toString(), source))
                .as("the compiler's status")
                .isZero();
        Method run = new Planted(folder)
                .loadClass(FaultSchedule.class.getName())
                .getDeclaredMethod("run", Path.class, long.class);
        run.setAccessible(true);

        for (long seed : Seeds.orFirst(500).toArray()) {
            try {
                run.invoke(null, Files.createTempDirectory(folder, "planted"), seed);
            } catch (InvocationTargetException e) {
                assertThat(e.getCause()).isInstanceOf(AssertionError.class);
                FaultSchedule.run(Files.createTempDirectory(folder, "sound"), seed);
                String verdict = e.getCause().getMessage().replaceAll("\\s+", " ");
                System.out.println(bug + " is caught. " + Ascii.truncate(verdict, 200, "..."));
                return;
            }
        }
        throw new AssertionError("No schedule has caught " + bug);
    }

    /** Loads the modules that hold the protocol anew, with the classes of a folder in place of their own. */
    private static final class Planted extends ClassLoader {
        private static final Pattern RELOADED = Pattern.compile("io\\.freshet\\.(runtime|iceberg|connectors)\\.");

        private final Path folder;

        Planted(Path folder) {
            super(PlantedBugsTest.class.getClassLoader());
            this.folder = folder;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!RELOADED.matcher(name).lookingAt()) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String file = name.replace('.', '/') + ".class";
            Path planted = folder.resolve(file);
            try (InputStream input =
                    Files.exists(planted) ? Files.newInputStream(planted) : getResourceAsStream(file)) {
                if (input == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = input.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
