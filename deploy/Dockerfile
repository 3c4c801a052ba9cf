# An image of `freshet serve`. Build it from the repository's root: docker build -f deploy/Dockerfile -t freshet .
# It has passed a linter, but has never been built. See docs/install.md.
FROM eclipse-temurin:17-jdk AS build
WORKDIR /source
COPY . .
RUN ./mvnw --batch-mode -Dquick -DskipTests -Dmaven.javadoc.skip --projects shared-incremental/cli --also-make package
WORKDIR /unpacked
RUN jar --extract --file /source/shared-incremental/cli/target/freshet-*.zip \
  && mv freshet-* freshet \
  && chmod +x freshet/bin/freshet

FROM eclipse-temurin:17-jre
COPY --from=build /unpacked/freshet /opt/freshet
RUN useradd --uid 10001 --create-home --home-dir /var/lib/freshet freshet
USER 10001
WORKDIR /var/lib/freshet
# Unless FRESHET_SECRET_KEY or the setting secret.key.file gives the key for passwords in SQL, it is made on this volume.
VOLUME /var/lib/freshet
EXPOSE 4566 8181
ENTRYPOINT ["/opt/freshet/bin/freshet"]
CMD ["serve", "--home", "/var/lib/freshet", "--host", "0.0.0.0"]
