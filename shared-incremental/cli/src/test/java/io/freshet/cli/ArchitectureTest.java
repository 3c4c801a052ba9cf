package io.freshet.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The direction of dependencies. It is here because this module has all the library on its class path. */
@Execution(ExecutionMode.CONCURRENT)
class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(location -> !location.matches(Pattern.compile(".*/target/[^/]*test[^/]*/io/freshet/.*")))
            .importPackages("io.freshet");

    @Test
    void modulesDependOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInAnyPackage("io.freshet..")
                .layer("cli")
                .definedBy("io.freshet.cli..")
                .layer("runtime")
                .definedBy("io.freshet.runtime..")
                .layer("sql")
                .definedBy("io.freshet.sql..")
                .layer("iceberg")
                .definedBy("io.freshet.iceberg..")
                .layer("connectors")
                .definedBy("io.freshet.connectors..")
                .layer("engine")
                .definedBy("io.freshet.engine..")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("runtime")
                .mayOnlyBeAccessedByLayers("cli")
                .whereLayer("sql")
                .mayOnlyBeAccessedByLayers("cli", "runtime")
                .whereLayer("iceberg")
                .mayOnlyBeAccessedByLayers("cli", "runtime")
                .whereLayer("connectors")
                .mayNotBeAccessedByAnyLayer()
                .ensureAllClassesAreContainedInArchitecture()
                .check(LIBRARY);
    }

    @Test
    void libraryKnowsNoHost() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.trino..", "org.apache.spark..")
                .check(LIBRARY);
    }

    @Test
    void engineKnowsNeitherSqlNorTheNetwork() {
        noClasses()
                .that()
                .resideInAPackage("io.freshet.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.net..",
                        "java.sql..",
                        "org.apache.calcite..",
                        "org.apache.iceberg..",
                        "org.apache.kafka..")
                .check(LIBRARY);
    }

    @Test
    void onlyTheCommandLineUsesTheTerminal() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.freshet.cli..", "..generated")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("picocli..", "org.jline..")
                .orShould()
                .accessField(System.class, "out")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .check(LIBRARY);
    }
}
