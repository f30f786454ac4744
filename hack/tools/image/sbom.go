package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/uuid"
	spdxjson "github.com/spdx/tools-golang/json"
	"github.com/spdx/tools-golang/spdx/v2/common"
	spdx "github.com/spdx/tools-golang/spdx/v2/v2_3"
)

// describe returns an SPDX document of what the linker put into the manager, and of the certificate authorities.
func describe(r release, platform v1.Platform, manager []byte) ([]byte, error) {
	info, err := buildinfo.Read(bytes.NewReader(manager))
	if err != nil {
		return nil, err
	}
	authorities, err := rootsVersion()
	if err != nil {
		return nil, err
	}
	program := goPackage(0, &debug.Module{Path: info.Main.Path, Version: r.version})
	program.PrimaryPackagePurpose, program.PackageLicenseDeclared, program.PackageFileName = "APPLICATION", license, "manager"
	program.PackageChecksums = []common.Checksum{{Algorithm: common.SHA256, Value: fmt.Sprintf("%x", sha256.Sum256(manager))}}

	document := &spdx.Document{
		SPDXVersion: spdx.Version, DataLicense: spdx.DataLicense, SPDXIdentifier: "DOCUMENT",
		DocumentName: fmt.Sprintf("ballast-manager-%s-%s-%s", r.version, platform.OS, platform.Architecture),
		// It has to be unique, and must not be random.
		DocumentNamespace: uuid.NewSHA1(uuid.Nil, fmt.Append(nil, program.PackageChecksums, authorities.Version, r.created)).URN(),
		CreationInfo: &spdx.CreationInfo{
			Created: r.created.Format(time.RFC3339), Creators: []common.Creator{{CreatorType: "Tool", Creator: "ballast-image-" + r.version}},
		},
		Packages:      []*spdx.Package{program},
		Relationships: []*spdx.Relationship{relate("DOCUMENT", common.TypeRelationshipDescribe, program)},
	}
	// Vulnerability databases know the standard library by this name.
	standard := &debug.Module{Path: "stdlib", Version: "v" + strings.TrimPrefix(strings.Fields(info.GoVersion)[0], "go")}
	for _, module := range slices.Concat([]*debug.Module{standard, authorities}, info.Deps) {
		part := goPackage(len(document.Packages), cmp.Or(module.Replace, module))
		document.Packages = append(document.Packages, part)
		document.Relationships = append(document.Relationships, relate(program.PackageSPDXIdentifier, common.TypeRelationshipDependsOn, part))
	}
	var text bytes.Buffer
	err = spdxjson.Write(document, &text, spdxjson.Indent("  "))
	return text.Bytes(), err
}

func goPackage(number int, module *debug.Module) *spdx.Package {
	return &spdx.Package{
		PackageSPDXIdentifier: common.ElementID(fmt.Sprint("Package-", number)),
		PackageName:           module.Path, PackageVersion: module.Version, PackageDownloadLocation: "NOASSERTION",
		PrimaryPackagePurpose: "LIBRARY", IsFilesAnalyzedTagPresent: true,
		PackageExternalReferences: []*spdx.PackageExternalReference{{
			Category: common.CategoryPackageManager, RefType: common.TypePackageManagerPURL,
			Locator: "pkg:golang/" + module.Path + "@" + strings.ReplaceAll(module.Version, "+", "%2B"),
		}},
	}
}

func relate(from common.ElementID, relationship string, to *spdx.Package) *spdx.Relationship {
	return &spdx.Relationship{
		RefA: common.DocElementID{ElementRefID: from}, Relationship: relationship, RefB: common.DocElementID{ElementRefID: to.PackageSPDXIdentifier},
	}
}

// rootsVersion returns the module that this program has its certificate authorities from.
func rootsVersion() (*debug.Module, error) {
	if own, ok := debug.ReadBuildInfo(); ok {
		for _, module := range own.Deps {
			if module.Path == rootsModule {
				return module, nil
			}
		}
	}
	return nil, errors.New("this program's build information lacks " + rootsModule)
}
