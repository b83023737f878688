<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- Maven fetches, formats and tests. scripts/build-companion makes the APK. -->
  <groupId>dev.tapwright</groupId>
  <artifactId>companion</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
    <android.8>8.0.0_r4-robolectric-r1</android.8>
    <android.14>14-robolectric-10818077</android.14>
    <android.15>15-robolectric-14663667-2</android.15>
    <android.17>17-robolectric-16653203</android.17>
    <aapt2.system>linux</aapt2.system>
    <signatures.version>0.12.0</signatures.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>android-all</artifactId>
      <version>${android.15}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>robolectric</artifactId>
      <version>4.18.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <proc>none</proc>
          <compilerArgs>
            <!-- Android's jar refers to annotations that it does not hold, which is all that "classfile" reports. -->
            <arg>-Xlint:all,-classfile</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <id>tools</id>
            <goals><goal>copy</goal></goals>
            <phase>none</phase>
            <configuration>
              <outputDirectory>${project.build.directory}/tools</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.robolectric</groupId><artifactId>android-all</artifactId>
                  <version>${android.15}</version><destFileName>android.jar</destFileName>
                </artifactItem>
                <artifactItem>
                  <groupId>com.android.tools</groupId><artifactId>r8</artifactId>
                  <version>8.5.35</version><destFileName>r8.jar</destFileName>
                </artifactItem>
                <artifactItem>
                  <groupId>com.android.tools.build</groupId><artifactId>aapt2</artifactId>
                  <version>8.5.2-11315950</version><classifier>${aapt2.system}</classifier>
                  <destFileName>aapt2.jar</destFileName>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- r8, aapt2 and androidx.test are published only by Google. A mirror that serves them needs no profile. -->
      <id>google</id>
      <activation>
        <property><name>env.TAPWRIGHT_GOOGLE_MAVEN</name></property>
      </activation>
      <repositories>
        <repository>
          <id>google</id>
          <url>${env.TAPWRIGHT_GOOGLE_MAVEN}</url>
          <snapshots><enabled>false</enabled></snapshots>
        </repository>
      </repositories>
    </profile>
  </profiles>
</project>
