#!/bin/sh
# Writes Krew's manifest for the archives in a SHA256SUMS: manifest.sh VERSION DOWNLOAD_BASE [LICENSE] < SHA256SUMS
set -eu
version=$1 base=${2%/} license=${3-}

cat <<END
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: berth
spec:
  version: v${version#v}
  shortDescription: See where pods will land, and edit scheduling
  description: |
    Says why pods are pending, what goes down with a zone or a drain, and what
    is at risk today. Edits tolerations, affinities, spreads and rollouts after
    a simulated preview, and takes the edits back.
  caveats: |
    For completion, put kubectl_complete-berth on your PATH:
      cp "\${KREW_ROOT:-\$HOME/.krew}"/store/berth/*/kubectl_complete-berth "\${KREW_ROOT:-\$HOME/.krew}"/bin/
  platforms:
END
while read -r sum archive; do
	platform=${archive#berth_"$version"_}
	platform=${platform%%.*}
	os=${platform%_*} program=berth
	[ "$os" != windows ] || program=berth.exe
	cat <<END
    - selector:
        matchLabels: {os: $os, arch: "${platform#*_}"}
      uri: "$base/$archive"
      sha256: "$sum"
      bin: $program
      files:
        - {from: berth_$version/$program, to: .}
        - {from: berth_$version/deploy/krew/kubectl_complete-berth, to: .}
END
	[ -z "$license" ] || echo "        - {from: berth_$version/$license, to: .}"
done
