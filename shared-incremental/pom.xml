<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.freshet</groupId>
    <artifactId>freshet-root</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>freshet-shared-incremental</artifactId>
  <description>The library that every host shares</description>

  <packaging>pom</packaging>

  <modules>
    <module>engine</module>
    <module>sql</module>
    <module>iceberg</module>
    <module>runtime</module>
    <module>connectors</module>
    <module>cli</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.3.1</version>
        <configuration>
          <skipSource>${unreleased}</skipSource>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.11.2</version>
        <configuration>
          <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
          <detectOfflineLinks>false</detectOfflineLinks>
          <doclint>none</doclint>
          <excludePackageNames>*.generated</excludePackageNames>
          <quiet>true</quiet>
          <skip>${unreleased}</skip>
          <use>false</use>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
